lab = {'files': {'matmul.cu': 'tensor_cores.cu'}, 'capability': '75'}
