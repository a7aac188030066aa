lab = {'files': {'matmul.cu': 'pointer_product.cu'}}
