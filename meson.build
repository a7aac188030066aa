project(
  'cuda-matmul-workbook',
  'cpp',
  meson_version: '>=1.0',
  default_options: ['cpp_std=c++20', 'optimization=2', 'debug=false', 'warning_level=2'],
)

cpp = meson.get_compiler('cpp')

# Looked for as headers, since distributions differ in whether pkg-config knows these two.
cpp.has_header('doctest/doctest.h', required: true)
cpp.has_header('nlohmann/json.hpp', required: true)
doctest_dep = declare_dependency()
json_dep = declare_dependency()

boost_context_dep = cpp.find_library(
  'boost_context',
  has_headers: 'boost/context/fiber.hpp',
  required: get_option('cpu'),
)

if boost_context_dep.found()
  subdir('common/cpu')
  subdir('tests/cpu')
endif
