lab = {
  'files': {'matmul.cu': 'libraries.cu'},
  'gpu_flags': ['-lcublas', '-lcurand', '-lcusparse', '-lcufft'],
  'gpu_only': true,
}
