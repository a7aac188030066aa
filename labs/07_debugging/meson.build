lab = {
  'files': {
    'row_maxima.cu': 'row_maxima.cu',
    'scale.cu': 'scale.cu',
    'transpose.cu': 'transpose.cu',
    'column_sums.cu': 'column_sums.cu',
    'mat_vec.cu': 'mat_vec.cu',
  },
}
