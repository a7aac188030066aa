lab = {'files': {'matmul.cu': 'matrix_stride.cu'}}
