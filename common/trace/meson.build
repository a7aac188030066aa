# Toolkits keep CUPTI with their other libraries, or apart in extras/.
toolkit = fs.parent(fs.parent(nvcc.full_path()))
cupti_flags = ['-I' + toolkit / 'extras/CUPTI/include']
foreach folder : ['extras/CUPTI/lib64', 'lib64', 'lib']
  cupti_flags += ['-L' + toolkit / folder, '-Xlinker=-rpath=' + toolkit / folder]
endforeach

alias_target(
  'trace',
  custom_target(
    'libtrace.so',
    input: 'trace.cpp',
    output: 'libtrace.so',
    command: [
      [nvcc, '-std=c++20', '-shared', '-Xcompiler=-fPIC', '-cudart=none', cupti_flags],
      ['-Wno-deprecated-gpu-targets', '-o', '@OUTPUT@', '@INPUT@', '-lcupti'],
    ],
  ),
)
