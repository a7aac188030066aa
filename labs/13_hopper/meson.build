lab = {
  'files': {'matmul.cu': 'hopper.cu'},
  'gpu_flags': ['-gencode=arch=compute_90a,code=sm_90a', '-lcublas'],
  'capability': '90a',
  'gpu_only': true,
}
