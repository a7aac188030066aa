# Each lab's own meson.build sets `lab`, a dictionary with these keys:
#   files       each of the student's files, with its adapter in tests/grading/adapters
#   libraries   those of NVIDIA's that the student may call, as in ['-lcublas'] (optional)
#   gpu_flags   more arguments for nvcc (optional)
#   check_flags more arguments for the student's files, where the CPU back end grades (optional)
#   counts_branches true if its checks read divergent_branches, which is slow to count (optional)
#   capability  the card that it needs: '75' is sm_75 or later, '90a' is sm_90 alone (optional)
#   gpu_only    true if the CPU back end cannot run it (optional)

root = meson.project_source_root()

# An instructor's own folder has the same layout as the workbook. A lab is a folder with a lab.toml.
bases = ['..']
if get_option('own_folder') != ''
  bases += '..' / get_option('own_folder')
  if not fs.is_dir(bases[1])
    error('the own folder, @0@, is not there'.format(get_option('own_folder')))
  endif
endif
list_labs = 'cd "$0" && for it in labs/[0-9][0-9]*/lab.toml; do [ ! -f "$it" ] || echo "$it"; done'
numbered = {}
foreach base : bases
  here = meson.current_source_dir() / base
  foreach manifest : run_command('sh', '-c', list_labs, here, check: true).stdout().split('\n')
    if manifest != ''
      name = fs.name(fs.parent(manifest))
      number = name.substring(0, 2)
      numbered += {number: numbered.get(number, []) + [{'base': base, 'name': name}]}
    endif
  endforeach
endforeach

own_root = ''
if bases.length() > 1
  own_root = run_command('sh', '-c', 'cd "$0" && pwd -P', here, check: true).stdout().split('\n')[0]
endif
read_settings = [find_program('python3'), '-I', files('../common/workbook/model/build_settings.py')]

foreach number, found : numbered
  base = found[0]['base']
  name = found[0]['name']
  is_own = base != '..'
  lab_root = is_own ? own_root : root
  lab_dir = lab_root / 'labs' / name
  checks = [base / 'tests/grading/labs' / name + '.cpp']

  fault = ''
  lab = {'files': {}}
  if found.length() > 1
    other = (found[1]['base'] == '..' ? root : own_root) / 'labs' / found[1]['name']
    fault = f'@lab_dir@ and @other@ have the same number: renumber one, or move it out of labs/'
  elif not fs.is_file(lab_dir / 'meson.build')
    fault = f'@lab_dir@ has no meson.build'
  elif not is_own
    subdir(name)
  else
    settings = run_command(read_settings, lab_dir / 'meson.build', check: false)
    fault = settings.returncode() == 0 ? '' : settings.stderr().strip()
    foreach line : fault == '' ? settings.stdout().strip().split('\n') : []
      words = line.split('\t')
      if words[0] == 'files'
        lab += {'files': lab['files'] + {words[1]: words[2]}}
      elif words[0] == 'capability'
        lab += {'capability': words[1]}
      elif words[0] in ['counts_branches', 'gpu_only']
        lab += {words[0]: true}
      else
        lab += {words[0]: lab.get(words[0], []) + [words[1]]}
      endif
    endforeach
  endif

  adapters = {}
  needed = checks
  foreach file, adapter : lab['files']
    own_adapter = lab_root / 'tests/grading/adapters' / adapter
    adapters += {file: fs.is_file(own_adapter) ? own_adapter : grading_dir / 'adapters' / adapter}
    needed += adapters[file]
  endforeach
  foreach file : fault == '' ? needed : []
    if not fs.is_file(file)
      fault = f'@file@ is missing, and lab @name@ needs it'
    endif
  endforeach

  # A broken lab fails its own target and test, and leaves the others as they are.
  if fault != ''
    warning(fault)
    complain = ['-c', 'echo "error: $0" >&2; exit 3', fault]
    run_target('lab' + number, command: ['sh', complain])
    test('lab' + number, find_program('sh'), args: complain, suite: 'lab' + number)
    continue
  endif

  # A judge with hidden checks has another name, so that it is never taken for one without.
  judge_name = 'judge' + number
  foreach place : bases
    if fs.is_file(place / 'tests/grading/hidden' / name + '.cpp')
      checks += place / 'tests/grading/hidden' / name + '.cpp'
      judge_name += '_hidden'
    endif
  endforeach
  judge = executable(
    judge_name,
    checks,
    include_directories: include_directories(
      is_own ? base / 'labs' / name : name,
      base / 'tests/grading/labs',
      '../tests/grading/labs',
    ),
    dependencies: judge_dep,
    override_options: unoptimised,
  )

  versions = {'lab' + number: lab_dir}
  if fs.is_dir(lab_root / 'solutions' / name)
    versions += {'solution' + number: lab_root / 'solutions' / name}
  endif

  # An own lab's files do not lie beside the headers that they share with the workbook's labs.
  adapter_headers = is_own ? ['-I' + grading_dir / 'adapters'] : []
  workload_headers = is_own ? ['-I' + root / 'tests/bench/gpu/workloads'] : []

  programs = {}
  foreach backend, tools : backends
    if backend == 'cpu' and lab.get('gpu_only', false)
      continue
    endif
    flags = lab.get('libraries', []) + (backend == 'gpu' ? lab.get('gpu_flags', []) : [])
    stand_ins = backend == 'cpu' and 'libraries' in lab ? [cucpu_libraries] : []
    compile = [tracked, tools['compiler'], '-I' + lab_dir, flags]

    judge_arguments = [
      '--lab=' + lab_dir,
      '--backend=' + backend,
      '--compiler=' + tools['compiler'],
      '--runner=' + runners[backend].full_path(),
    ]
    if backend == 'gpu'
      judge_arguments += '--capability=' + lab.get('capability', '0')
    else
      judge_arguments += '--ask-nvcc=' + ask_nvcc.full_path()
      foreach flag : ['-I' + root / 'common' / 'include'] + lab.get('gpu_flags', [])
        judge_arguments += '--nvcc-flag=' + flag
      endforeach
      foreach flag : lab.get('check_flags', [])
        judge_arguments += '--check-flag=' + flag
      endforeach
      if lab.get('counts_branches', false)
        judge_arguments += '--count-branches'
      endif
    endif
    foreach flag : flags
      judge_arguments += '--flag=' + flag
    endforeach

    grading_parts = [judge, runners[backend]] + tools['depends'] + stand_ins
    foreach file, adapter : adapters
      stem = f'adapter@number@_@backend@_' + fs.stem(file)
      object = custom_target(
        stem + '.o',
        input: adapter,
        output: stem + '.o',
        depfile: stem + '.d',
        command: [compile, '-I' + grading_dir / 'runner', adapter_headers, compile_one],
        depends: tools['depends'],
        depend_files: tools['script'],
      )
      grading_parts += object
      judge_arguments += f'--file=@file@=' + object.full_path()
    endforeach
    alias_target(f'grading@number@_@backend@', grading_parts)

    # Built once for `workbook bench`, since a peer from CUB is slow to compile.
    workload = lab_root / 'tests' / 'bench' / 'gpu' / 'workloads' / name + '.cu'
    if fs.is_file(workload)
      stem = f'workload@number@_@backend@'
      alias_target(
        stem,
        custom_target(
          stem + '.o',
          input: workload,
          output: stem + '.o',
          depfile: stem + '.d',
          command: [compile, workload_headers, compile_one],
          depends: tools['depends'],
          depend_files: tools['script'],
        ),
      )
    endif

    # The judge compiles the student's files itself, and no default target holds them.
    # So a lab that does not compile fails its own test and stops nothing else.
    foreach version, folder : versions
      test(
        f'@version@ @backend@',
        judge,
        args: judge_arguments + ['--source=' + folder],
        depends: grading_parts,
        suite: version,
        timeout: 0,
      )

      sources = [lab_dir / 'main.cu']
      foreach file : lab['files'].keys()
        sources += folder / file
      endforeach
      objects = []
      foreach source : sources
        if not fs.is_file(source)
          continue  # Only this program's link will fail.
        endif
        stem = f'@version@_@backend@_' + fs.stem(source)
        objects += custom_target(
          stem + '.o',
          input: source,
          output: stem + '.o',
          depfile: stem + '.d',
          command: [compile, compile_one],
          depends: tools['depends'],
          depend_files: tools['script'],
        )
      endforeach
      program = custom_target(
        f'@version@_@backend@',
        input: objects,
        output: f'@version@_@backend@',
        command: [tools['compiler'], '-o', '@OUTPUT@', '@INPUT@', flags],
        depends: stand_ins,
      )
      programs += {version: programs.get(version, []) + [program]}
    endforeach
  endforeach

  foreach version : versions.keys()
    alias_target(version, judge, programs.get(version, []))
  endforeach
endforeach
