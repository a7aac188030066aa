lab = {'files': {'matmul.cu': 'matrix_product.cu'}}
