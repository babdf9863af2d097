# The toolkit, and what it can build. The compiler is the authority; the table stands in only for
# one that is not installed.

# The facts of a refusal for want of a working compiler. SetupFaults.cmake adds the fixes.
function(_cuda_arch_no_toolkit out compiler why)
  _cuda_arch_shown(compiler "${compiler}")
  set(${out} "There is no working CUDA compiler.\nCompiler ${compiler}\n${why}\n" PARENT_SCOPE)
endfunction()

# Whether the toolkit is ours to select: CUDA_ARCH_TOOLKIT is set, or one was selected before.
function(_cuda_arch_is_selecting out)
  _cuda_arch_setting(given CUDA_ARCH_TOOLKIT "" "${ARGN}")
  set(${out} FALSE PARENT_SCOPE)
  if(NOT given.value STREQUAL "" OR DEFINED CACHE{_cuda_arch_selected})
    set(${out} TRUE PARENT_SCOPE)
  endif()
endfunction()

# All that a compiler prints. Remembered, since each include asks again. The variable `out_error`
# keeps the first refusal; once it holds one, nothing more is run.
function(_cuda_arch_ask out out_error compiler)
  string(MD5 key "${compiler} ${ARGN}")
  _cuda_arch_property(text GLOBAL PROPERTY _cuda_arch_asked_${key})
  if(text STREQUAL "" AND NOT ${out_error})
    execute_process(
      COMMAND "${compiler}" ${ARGN} OUTPUT_VARIABLE text ERROR_VARIABLE text RESULT_VARIABLE result
      TIMEOUT 60
    )
    if(result EQUAL 0)
      set_property(GLOBAL PROPERTY _cuda_arch_asked_${key} "${text}")
    else()
      _cuda_arch_shown(why "${result} ${text}")
      _cuda_arch_no_toolkit(error "${compiler}" "It could not be run: ${why}")
      set(${out_error} "${error}" PARENT_SCOPE)
    endif()
  endif()
  set(${out} "${text}" PARENT_SCOPE)
endfunction()

# Finds nvcc where CMake has not: for scripts, for FindCUDA projects, and beside Clang.
function(_cuda_arch_find_nvcc out out_error hint)
  _cuda_arch_variable(bin CUDAToolkit_BIN_DIR)
  _cuda_arch_variable(root CUDAToolkit_ROOT)
  set(usual "")
  if(CMAKE_HOST_UNIX)
    set(usual /usr/local/cuda)
  endif()
  find_program(
    _cuda_arch_nvcc nvcc
    HINTS ${hint} ${bin} ${root} ENV CUDAToolkit_ROOT
    PATHS ENV CUDA_PATH ENV CUDA_HOME ${usual}
    PATH_SUFFIXES bin NO_CACHE
    NO_CMAKE_FIND_ROOT_PATH
  )
  if(NOT _cuda_arch_nvcc)
    _cuda_arch_no_toolkit(error nvcc "It is not on PATH, nor in CUDAToolkit_ROOT or CUDA_PATH.")
    set(${out_error} "${error}" PARENT_SCOPE)
  endif()
  set(${out} "${_cuda_arch_nvcc}" PARENT_SCOPE)
endfunction()

# The architectures that a compiler's listing names, ascending.
function(_cuda_arch_listed_architectures out listing)
  string(REGEX MATCHALL "sm_[0-9]+[af]?" names "${listing}")
  list(TRANSFORM names REPLACE "sm_" "")
  list(REMOVE_DUPLICATES names)
  _cuda_arch_capabilities_with(unusable builds_as) # there is no compute_21 for CMake to ask for
  list(TRANSFORM unusable REPLACE "\\.|=.*" "")
  list(REMOVE_ITEM names "" ${unusable})
  list(SORT names COMPARE NATURAL)
  set(${out} "${names}" PARENT_SCOPE)
endfunction()

# The text that a build folder remembers about its compiler under a name, or "" if that was kept for
# another key.
function(_cuda_arch_recall_answer out name key)
  set(file "${CMAKE_BINARY_DIR}/CMakeFiles/CudaArchSelect/${name}.txt")
  set(${out} "" PARENT_SCOPE)
  if(NOT CMAKE_SCRIPT_MODE_FILE AND EXISTS "${file}")
    string(MD5 key "${key}")
    file(READ "${file}" text)
    if(text MATCHES "^${key} (.+) end$")
      set(${out} "${CMAKE_MATCH_1}" PARENT_SCOPE)
    endif()
  endif()
endfunction()

# Has a build folder remember such a text.
function(_cuda_arch_keep_answer name key text)
  if(NOT CMAKE_SCRIPT_MODE_FILE)
    string(MD5 key "${key}")
    _cuda_arch_write(
      "${CMAKE_BINARY_DIR}/CMakeFiles/CudaArchSelect/${name}.txt" "${key} ${text} end"
    )
  endif()
endfunction()

# What a compiler command prints for --version. nvcc itself is not asked again while its file is the
# same; a wrapper, which is small or has another name, may lead elsewhere each time.
function(_cuda_arch_banner out out_error command)
  list(GET command 0 path)
  get_filename_component(path "${path}" REALPATH)
  set(size 0)
  set(banner "")
  if(path MATCHES "/nvcc(\\.exe)?$" AND EXISTS "${path}")
    file(SIZE "${path}" size)
  endif()
  if(size GREATER 1000000)
    file(TIMESTAMP "${path}" time "%s" UTC)
    _cuda_arch_recall_answer(banner banner "${path} ${size} ${time}")
  endif()
  if(banner STREQUAL "")
    set(error "${${out_error}}")
    _cuda_arch_ask(banner error ${command} --version)
    set(${out_error} "${error}" PARENT_SCOPE)
    if(size GREATER 1000000 AND NOT error)
      _cuda_arch_keep_answer(banner "${path} ${size} ${time}" "${banner}")
    endif()
  endif()
  set(${out} "${banner}" PARENT_SCOPE)
endfunction()

# The architectures that an nvcc command can build, which are the same while its `banner` is.
function(_cuda_arch_nvcc_architectures out out_error nvcc banner)
  _cuda_arch_recall_answer(architectures architectures "${nvcc} ${banner}")
  if(architectures)
    set(${out} "${architectures}" PARENT_SCOPE)
    return()
  endif()

  # --list-gpu-code omits the a and f architectures, and old toolkits lack it.
  set(error "${${out_error}}")
  _cuda_arch_ask(help error ${nvcc} --help)
  string(REGEX MATCHALL "Allowed values for this option:[^.]*" allowed "${help}")
  _cuda_arch_listed_architectures(architectures "${allowed}")
  if(NOT architectures)
    _cuda_arch_ask(listing error ${nvcc} --list-gpu-code)
    _cuda_arch_listed_architectures(architectures "${listing}")
  endif()
  if(NOT error)
    _cuda_arch_keep_answer(architectures "${nvcc} ${banner}" "${architectures}")
  endif()
  set(${out} "${architectures}" PARENT_SCOPE)
  set(${out_error} "${error}" PARENT_SCOPE)
endfunction()

# The toolkit record, but for `legacy`, of a compiler from _cuda_arch_find_compiler. Even the
# version is asked, since CMake does not notice a toolkit that was replaced under its path.
function(_cuda_arch_ask_toolkit out out_error compiler)
  set(error "${${compiler}.error}")
  set(command "${${compiler}.path}" ${${compiler}.arguments})
  set(nvcc "${command}")
  _cuda_arch_banner(banner error "${nvcc}")
  set(toolkit.clang "")
  if(banner MATCHES "clang version ([0-9]+)")
    set(toolkit.clang ${CMAKE_MATCH_1})
    _cuda_arch_find_nvcc(nvcc error "${${compiler}.root}")
    _cuda_arch_ask(banner error "${nvcc}" --version)
  endif()
  set(toolkit.version "")
  if(banner MATCHES "release ([0-9]+\\.[0-9]+)")
    set(toolkit.version ${CMAKE_MATCH_1})
  elseif(NOT error)
    set(why "Its --version is neither nvcc's nor Clang's.")
    _cuda_arch_no_toolkit(error "${${compiler}.path}" "${why}")
  endif()

  _cuda_arch_nvcc_architectures(toolkit.architectures error "${nvcc}" "${banner}")
  if(toolkit.clang)
    _cuda_arch_ask(listing error ${command} --target=nvptx64 --print-supported-cpus)
    _cuda_arch_listed_architectures(known "${listing}")
    list(JOIN known "|" known)
    list(FILTER toolkit.architectures INCLUDE REGEX "^(${known})$")
  endif()
  if(NOT toolkit.architectures AND NOT error)
    _cuda_arch_no_toolkit(error "${${compiler}.path}" "It lists no architecture that it can build.")
  endif()
  set(${out_error} "${error}" PARENT_SCOPE)
  set(toolkit.compiler "${${compiler}.path}")
  _cuda_arch_return(${out} toolkit version architectures compiler clang)
endfunction()

# The compiler of a directory: its `path` and `arguments`, its toolkit's `root`, whether it is
# FindCUDA's (`legacy`) or was `sought` for want of a named one, or else an `error`. `prefer_legacy`
# takes FindCUDA's where both exist.
function(_cuda_arch_find_compiler out directory prefer_legacy)
  _cuda_arch_variable(command CMAKE_CUDA_COMPILER "${directory}") # may be a list, with arguments
  _cuda_arch_variable(id CMAKE_CUDA_COMPILER_ID "${directory}")
  _cuda_arch_variable(found.root CMAKE_CUDA_COMPILER_TOOLKIT_ROOT "${directory}")
  _cuda_arch_variable(legacy_root CUDA_TOOLKIT_ROOT_DIR)
  _cuda_arch_environment(exported CUDACXX)
  set(found.arguments "")
  set(found.legacy FALSE)
  set(found.sought FALSE)
  set(found.error "")
  if(CUDA_NVCC_EXECUTABLE AND (prefer_legacy OR NOT id))
    set(found.path "${CUDA_NVCC_EXECUTABLE}")
    set(found.legacy TRUE)
  elseif(command)
    _cuda_arch_variable(found.arguments CMAKE_CUDA_COMPILER_ARG1 "${directory}")
    separate_arguments(found.arguments NATIVE_COMMAND "${found.arguments}")
    list(POP_FRONT command found.path)
    set(found.arguments ${command} ${found.arguments})
  elseif(NOT exported STREQUAL "" AND NOT legacy_root)
    get_filename_component(found.path "${exported}" PROGRAM PROGRAM_ARGS found.arguments)
    separate_arguments(found.arguments NATIVE_COMMAND "${found.arguments}")
    if(found.path STREQUAL "")
      set(found.path "${exported}")
      _cuda_arch_no_toolkit(found.error "${exported}" "CUDACXX names it, but it does not exist.")
    endif()
  else()
    _cuda_arch_find_nvcc(found.path found.error "${legacy_root}")
    set(found.sought TRUE)
    if(legacy_root)
      set(found.legacy TRUE)
    endif()
  endif()
  _cuda_arch_return(${out} found path arguments root legacy sought error)
endfunction()

# The version that a script asks the table about, or "". The table has no compiler to print.
function(_cuda_arch_requested_toolkit out)
  set(${out} "" PARENT_SCOPE)
  if(CMAKE_SCRIPT_MODE_FILE)
    _cuda_arch_setting(given CUDA_ARCH_TOOLKIT "")
    _cuda_arch_setting(format CUDA_ARCH_FORMAT "")
    _cuda_arch_words(words "${given.value} ${format.value}")
    if(NOT given.value STREQUAL "" AND NOT words MATCHES "^auto(;|$)|;compiler$")
      _cuda_arch_tidy(version "${given.value}")
      _cuda_arch_read_version(version "${version}")
      _cuda_arch_table_keys(known toolkits)
      list(GET known 0 oldest)
      if(version VERSION_LESS oldest)
        set(forms "auto, or a version from ${oldest} up, such as 12.4")
        _cuda_arch_bad_value(CUDA_ARCH_TOOLKIT "${given.value}" "${forms}")
      endif()
      set(${out} ${version} PARENT_SCOPE)
    endif()
  endif()
endfunction()
