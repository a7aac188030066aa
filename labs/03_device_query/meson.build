lab = {'files': {'device_query.cu': 'device_query.cu'}}
