lab = {
  'files': {
    'predictions.cu': 'predictions.cu',
    'matmul.cu': 'matrix_product.cu',
    'transpose.cu': 'transpose.cu',
  },
}
