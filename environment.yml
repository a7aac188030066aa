# Everything that the workbook needs with no GPU, for a machine on which you are not root.
# docs/install.md says how to use it, and how to add the CUDA Toolkit.
name: workbook
channels:
  - conda-forge
dependencies:
  - python>=3.11
  - meson>=1.0
  - ninja
  - rich>=12
  - markdown-it-py>=2
  - pygments
  - jinja2>=3
  - gxx=13 # The newest that every toolkit from CUDA 12.4 on accepts.
  - conda-gcc-specs # Makes g++ find this environment's headers and libraries.
  - binutils
  - backtrace
  - doctest
  - nlohmann_json
  # For `workbook test`.
  - pytest>=7
  - pytest-xdist
  - hypothesis
  # For `workbook grade`, which fetches its Python libraries itself.
  - bubblewrap
