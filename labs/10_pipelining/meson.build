lab = {'files': {'matmul.cu': 'pipelining.cu'}}
