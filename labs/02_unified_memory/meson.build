lab = {'files': {'matmul.cu': 'unified_memory.cu'}}
