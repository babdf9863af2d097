# The records that the stages hand to one another.
#
# A record is a set of variables named <prefix>.<field>, and is passed by its prefix. A *decision*
# holds four of them: decision.request, decision.toolkit, decision.machine and decision.plan.

# What was asked for, and by whom.
set(
  request
  policy # auto, native or portable
  policy_origin # see settings/Settings.cmake
  gpus # the entries of CUDA_ARCH_GPUS; see declared/Declared.cmake
  has_files # whether machine files are among them
  variant # plain, family or specific
  ptx # whether to embed PTX; `all` for every entry
  check # the severity of a build that cannot run: error or warning
  driver_cuda # CUDA_ARCH_DRIVER, if it is a CUDA version
  driver_version # CUDA_ARCH_DRIVER, if it is a driver's number
  minimum # the highest minimum capability, or 0
  floor # the highest that a -D cannot lower
  codes # the list that decides, if one does: codes or OFF
  source # whose list that is: command-line, environment or project
  by_user # whether the user gave a policy, GPUs or a list
  force # whether CUDA_ARCH_FORCE is in effect
  rewritten # whether this runs under `cuda-arch build`, which replaces any list
  no_edit # whether the module was injected into the project
  arm # whether the build is for an Arm processor
  cross # whether it is a cross build
  package # the environment variable that marks a package build, or ""
)

# The compiler, and what it can build.
set(
  toolkit
  version # 12.4
  architectures # 50;52;...;90;90a
  compiler # its path, or "" for an answer from the table
  clang # Clang's version, or "" for nvcc
  legacy # whether it is FindCUDA's
)

# The GPUs to build for.
set(
  machine
  gpus # see Gpu.cmake
  hidden # those that CUDA_VISIBLE_DEVICES hides
  driver # the driver alone, to show where there is no GPU
  status # the report's `detection`: ok, declared, skipped, no-driver and so on
  problem # why the probe gave no GPU. Any GPUs are then nvidia-smi's if all is ok, or remembered
  cause # a fixed word for that problem, or ""
  library # the driver library that the probe loaded
)

# What will be built.
set(
  plan
  policy # native, portable, list or off
  codes # see Code.cmake
  unbuildable # a list's codes that the toolkit lacks
  below # a list's codes under the minimum
  findings # see Finding.cmake
)

foreach(kind IN ITEMS request toolkit machine plan)
  set_property(GLOBAL PROPERTY _cuda_arch_fields_${kind} ${${kind}})
  list(TRANSFORM ${kind} PREPEND ${kind}.)
  set_property(GLOBAL APPEND PROPERTY _cuda_arch_fields_decision ${${kind}})
endforeach()

# Copies a record. Its kind is request, toolkit, machine, plan or decision.
function(_cuda_arch_copy out kind record)
  get_property(fields GLOBAL PROPERTY _cuda_arch_fields_${kind})
  foreach(field IN LISTS fields)
    set(${out}.${field} "${${record}.${field}}" PARENT_SCOPE)
  endforeach()
endfunction()

# A hash of a record's values.
function(_cuda_arch_hash out kind record)
  get_property(fields GLOBAL PROPERTY _cuda_arch_fields_${kind})
  set(values "")
  foreach(field IN LISTS fields)
    string(APPEND values "${${record}.${field}}\n")
  endforeach()
  string(MD5 hash "${values}")
  set(${out} ${hash} PARENT_SCOPE)
endfunction()

# Keeps a decision under an id, for the rest of the configure.
function(_cuda_arch_save id decision)
  get_property(fields GLOBAL PROPERTY _cuda_arch_fields_decision)
  foreach(field IN LISTS fields)
    set_property(GLOBAL PROPERTY _cuda_arch_${id}.${field} "${${decision}.${field}}")
  endforeach()
  set_property(GLOBAL APPEND PROPERTY _cuda_arch_decision_ids ${id})
endfunction()

# The id of the first decision that was kept, or "".
function(_cuda_arch_first_id out)
  get_property(_cuda_arch_ids GLOBAL PROPERTY _cuda_arch_decision_ids)
  string(REGEX MATCH "^[^;]+" id "${_cuda_arch_ids};")
  set(${out} "${id}" PARENT_SCOPE)
endfunction()

# The decision that was kept under an id.
function(_cuda_arch_load out id)
  get_property(fields GLOBAL PROPERTY _cuda_arch_fields_decision)
  foreach(field IN LISTS fields)
    get_property(_cuda_arch_value GLOBAL PROPERTY _cuda_arch_${id}.${field})
    set(${out}.${field} "${_cuda_arch_value}" PARENT_SCOPE)
  endforeach()
endfunction()

# One field of such a decision, as in toolkit.version.
function(_cuda_arch_load_field out id field)
  get_property(_cuda_arch_value GLOBAL PROPERTY _cuda_arch_${id}.${field})
  set(${out} "${_cuda_arch_value}" PARENT_SCOPE)
endfunction()
