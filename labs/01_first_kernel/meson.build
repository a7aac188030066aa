lab = {'files': {'matmul.cu': 'first_kernel.cu'}}
