site_name: CUDA matrix-multiplication workbook

theme:
  name: material
  font: false  # The site then works with no network.
  features:
    - navigation.sections
    - navigation.footer
    - toc.integrate  # With one side bar, a diagram of 100 columns fits.
    - content.code.copy
    - search.highlight
  palette:
    - media: "(prefers-color-scheme: light)"
      primary: teal
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      primary: teal

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: {permalink: true}

exclude_docs: figures/scripts

validation:
  omitted_files: warn
  anchors: warn

nav:
  - The labs: index.md
  - Starting: [install.md, primer.md, glossary.md, editors.md, troubleshooting.md]
  - Labs:
      - labs/01_first_kernel.md
      - labs/02_unified_memory.md
      - labs/03_device_query.md
      - labs/04_tiling.md
      - labs/05_matrix_stride.md
      - labs/06_coarsening.md
      - labs/07_debugging.md
      - labs/08_access_patterns.md
      - labs/09_register_tiles.md
      - labs/10_pipelining.md
      - labs/11_libraries.md
      - labs/12_tensor_cores.md
      - labs/13_hopper.md
      - labs/14_split_precision.md
      - labs/21_reduction.md
      - labs/22_histogram.md
      - labs/23_streams.md
      - labs/24_attention.md
  - Finding out why: [findings.md, checks.md, profiling.md, estimates.md, pictures.md]
  - Teaching:
      - instructors.md
      - instructors/handouts.md
      - instructors/submissions.md
      - instructors/groups.md
      - instructors/written-answers.md
      - instructors/late-work.md
      - instructors/corrections.md
      - instructors/settings.md
      - instructors/results.md
      - instructors/changes.md
      - instructors/gradebooks.md
      - instructors/hidden-checks.md
      - instructors/gradescope.md
      - instructors/slurm.md
      - instructors/copies.md
      - instructors/security.md
      - adding-a-lab.md
      - instructors/own-folder.md
      - instructors/lab-files.md
      - instructors/writing-checks.md
      - instructors/counters.md
      - instructors/labs-in-the-workbook.md
  - Reference: [commands.md, performance.md, shortcuts.md, library.md, cpu-backend.md, libraries.md, ptx.md, nvcc.md, hopper.md, architecture.md]
