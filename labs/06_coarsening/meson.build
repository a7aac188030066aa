lab = {'files': {'matmul.cu': 'coarsening.cu'}}
