lab = {'files': {'mirror.cu': '99_new_lab.cu'}}
