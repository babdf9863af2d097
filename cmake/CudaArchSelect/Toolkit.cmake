# Gather: the toolkit, and what it can build. The compiler is the authority; the table stands in
# only for one that is not installed.
#
# toolkit_version    12.4
# toolkit_targets    50;52;...;90;90a
# toolkit_compiler   its path, or "" for an answer from the table
# toolkit_clang      Clang's version, or "" for nvcc
# toolkit_legacy     whether it is FindCUDA's

# Runs a compiler and gives all that it printed. Remembered, since each include asks again.
function(_cuda_arch_ask out compiler)
  string(MD5 key "${compiler} ${ARGN}")
  _cuda_arch_property(text GLOBAL PROPERTY _cuda_arch_asked_${key})
  if(text STREQUAL "")
    execute_process(
      COMMAND "${compiler}" ${ARGN}
      OUTPUT_VARIABLE text
      ERROR_VARIABLE text
      RESULT_VARIABLE result
      TIMEOUT 60
    )
    if(NOT result EQUAL 0)
      _cuda_arch_shown(text "${result} ${text}")
      _cuda_arch_refuse_toolkit("${compiler}" "It could not be run: ${text}")
    endif()
    set_property(GLOBAL PROPERTY _cuda_arch_asked_${key} "${text}")
  endif()
  set(${out} "${text}" PARENT_SCOPE)
endfunction()

# Stops for want of a working compiler.
function(_cuda_arch_refuse_toolkit compiler why)
  set(or_table "")
  if(CMAKE_SCRIPT_MODE_FILE)
    set(or_table "Or ask about a toolkit that is not installed:\n    -DCUDA_ARCH_TOOLKIT=12.9")
  endif()
  _cuda_arch_shown(compiler "${compiler}")
  _cuda_arch_refuse(
    no-toolkit
    "There is no working CUDA compiler."
    "Compiler ${compiler}"
    "${why}"
    "The \"CUDA Version\" of nvidia-smi is the driver's limit, not an installed toolkit."
    "To fix: install a CUDA toolkit, and put its nvcc on PATH or pass"
    "    -DCMAKE_CUDA_COMPILER=<its nvcc>"
    "${or_table}"
  )
endfunction()

# Finds nvcc where CMake has not: for scripts, for FindCUDA projects, and beside Clang.
function(_cuda_arch_find_nvcc out)
  find_program(
    _cuda_arch_nvcc
    nvcc
    HINTS ${ARGN} ${CUDAToolkit_BIN_DIR} ${CUDAToolkit_ROOT}
    ENV CUDAToolkit_ROOT
    PATHS
    ENV CUDA_PATH
    ENV CUDA_HOME
    /usr/local/cuda
    PATH_SUFFIXES bin NO_CACHE
    NO_CMAKE_FIND_ROOT_PATH
  )
  if(NOT _cuda_arch_nvcc)
    _cuda_arch_refuse_toolkit(nvcc "It is not on PATH, nor in CUDAToolkit_ROOT or CUDA_PATH.")
  endif()
  set(${out} "${_cuda_arch_nvcc}" PARENT_SCOPE)
endfunction()

# The targets that a compiler's listing names, ascending.
function(_cuda_arch_listed_targets out listing)
  string(REGEX MATCHALL "sm_[0-9]+[af]?" names "${listing}")
  list(TRANSFORM names REPLACE "sm_" "")
  list(REMOVE_DUPLICATES names)
  list(REMOVE_ITEM names 21) # has no compute_21, so CMake cannot ask for it
  list(SORT names COMPARE NATURAL)
  set(${out} "${names}" PARENT_SCOPE)
endfunction()

# Sets the toolkit_ variables from the table.
function(_cuda_arch_table_toolkit version)
  _cuda_arch_table_targets(targets ${version})
  set(toolkit_version ${version} PARENT_SCOPE)
  set(toolkit_targets "${targets}" PARENT_SCOPE)
  set(toolkit_compiler "" PARENT_SCOPE)
  set(toolkit_clang "" PARENT_SCOPE)
  set(toolkit_legacy FALSE PARENT_SCOPE)
endfunction()

# Sets the toolkit_ variables by asking a compiler. Further arguments go on its command line. Even
# the version is asked, since CMake does not notice a toolkit that was replaced under its path.
function(_cuda_arch_ask_toolkit compiler legacy)
  set(nvcc "${compiler}" ${ARGN})
  _cuda_arch_ask(banner ${nvcc} --version)
  set(clang "")
  if(banner MATCHES "clang version ([0-9]+)")
    set(clang ${CMAKE_MATCH_1})
    _cuda_arch_find_nvcc(nvcc "${CMAKE_CUDA_COMPILER_TOOLKIT_ROOT}")
    _cuda_arch_ask(banner "${nvcc}" --version)
  endif()
  if(NOT banner MATCHES "release ([0-9]+\\.[0-9]+)")
    _cuda_arch_refuse_toolkit("${compiler}" "Its --version is neither nvcc's nor Clang's.")
  endif()
  set(version ${CMAKE_MATCH_1})

  # --list-gpu-code omits the a and f targets, and old toolkits lack it.
  _cuda_arch_ask(help ${nvcc} --help)
  string(REGEX MATCHALL "Allowed values for this option:[^.]*" allowed "${help}")
  _cuda_arch_listed_targets(targets "${allowed}")
  if(NOT targets)
    _cuda_arch_ask(listing ${nvcc} --list-gpu-code)
    _cuda_arch_listed_targets(targets "${listing}")
  endif()
  if(clang)
    _cuda_arch_ask(listing "${compiler}" ${ARGN} --target=nvptx64 --print-supported-cpus)
    _cuda_arch_listed_targets(known "${listing}")
    list(JOIN known "|" known)
    list(FILTER targets INCLUDE REGEX "^(${known})$")
  endif()
  if(NOT targets)
    _cuda_arch_refuse_toolkit("${compiler}" "It lists no architecture that it can build.")
  endif()
  foreach(
    name
    IN
    ITEMS version targets compiler clang legacy
  )
    set(toolkit_${name} "${${name}}" PARENT_SCOPE)
  endforeach()
endfunction()

# Sets the toolkit_ variables.
function(_cuda_arch_gather_toolkit)
  set(value "")
  if(CMAKE_SCRIPT_MODE_FILE) # left unread in a project, so that CMake reports it as unused
    _cuda_arch_setting(CUDA_ARCH_TOOLKIT "")
  endif()
  if(NOT value STREQUAL "")
    _cuda_arch_tidy(version "${value}")
    _cuda_arch_read_version(version "${version}")
    _cuda_arch_table_keys(known toolkits)
    list(GET known 0 oldest)
    if(version VERSION_LESS oldest)
      _cuda_arch_bad_value(CUDA_ARCH_TOOLKIT "${value}" "a version from ${oldest} up, such as 12.4")
    endif()
    _cuda_arch_table_toolkit(${version})
  elseif(CUDA_NVCC_EXECUTABLE AND NOT CMAKE_CUDA_COMPILER_ID)
    _cuda_arch_ask_toolkit("${CUDA_NVCC_EXECUTABLE}" TRUE)
  elseif(CMAKE_CUDA_COMPILER)
    separate_arguments(arguments NATIVE_COMMAND "${CMAKE_CUDA_COMPILER_ARG1}")
    set(command "${CMAKE_CUDA_COMPILER}") # may be a list, with arguments
    list(POP_FRONT command compiler)
    _cuda_arch_ask_toolkit("${compiler}" FALSE ${command} ${arguments})
  elseif(NOT "$ENV{CUDACXX}" STREQUAL "" AND NOT CUDA_TOOLKIT_ROOT_DIR)
    get_filename_component(compiler "$ENV{CUDACXX}" PROGRAM PROGRAM_ARGS arguments)
    separate_arguments(arguments NATIVE_COMMAND "${arguments}")
    if(compiler STREQUAL "")
      _cuda_arch_refuse_toolkit("$ENV{CUDACXX}" "CUDACXX names it, but it does not exist.")
    endif()
    _cuda_arch_ask_toolkit("${compiler}" FALSE ${arguments})
  else()
    _cuda_arch_find_nvcc(nvcc ${CUDA_TOOLKIT_ROOT_DIR})
    _cuda_arch_ask_toolkit("${nvcc}" "${CUDA_TOOLKIT_ROOT_DIR}")
  endif()
  foreach(
    name
    IN
    ITEMS version targets compiler clang legacy
  )
    set(toolkit_${name} "${toolkit_${name}}" PARENT_SCOPE)
  endforeach()
endfunction()

# What the compiler builds for when it is given no architecture.
function(_cuda_arch_toolkit_default out)
  _cuda_arch_fact(default toolkits ${toolkit_version} default)
  string(REPLACE "." "" default "${default}")
  if(NOT default IN_LIST toolkit_targets)
    list(GET toolkit_targets 0 default)
  endif()
  set(${out} ${default} PARENT_SCOPE)
endfunction()
