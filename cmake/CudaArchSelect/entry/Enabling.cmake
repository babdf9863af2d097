# Stepping in while CMake enables CUDA, where none of the project's code runs.
#
# Each step is a variable_watch callback on a variable that CMake's own modules touch at the right
# moment. CMake reads a watched value again as code, so none of them may ever hold a backslash.

_cuda_arch_use(support/Messages support/Scope gather/Owner gather/Settings gather/Toolkit)

# Watches for the steps, in the order in which they come.
function(_cuda_arch_watch_enabling)
  if(CMAKE_GENERATOR MATCHES "Visual Studio")
    _cuda_arch_use(entry/VisualStudioWatch)
    _cuda_arch_watch_visual_studio()
  else()
    _cuda_arch_watch_toolkit()
  endif()
  variable_watch(CMAKE_CUDA_COMPILER_ID_RUN _cuda_arch_before_identification)
  if(CMAKE_HOST_UNIX)
    variable_watch(CMAKE_CUDA_COMPILER_ID_FLAGS_ALWAYS _cuda_arch_during_identification)
  endif()
  variable_watch(CMAKE_CUDA_COMPILER_ENV_VAR _cuda_arch_after_validation)
  variable_watch(CMAKE_CUDA_OUTPUT_EXTENSION _cuda_arch_set_hook)
  variable_watch(CMAKE_CUDA_INFORMATION_LOADED _cuda_arch_remove_hook)
  variable_watch(CMAKE_CUDA_ABI_COMPILED _cuda_arch_before_compiler_test)
endfunction()

# Watches for each way in which CMake looks for a toolkit. These callbacks only look for a reason to
# step in, so that a healthy configure loads nothing more.
function(_cuda_arch_watch_toolkit)
  variable_watch(CMAKE_FIND_PACKAGE_NAME _cuda_arch_before_package)
  variable_watch(_D_CMAKE_GENERATOR_INSTANCE _cuda_arch_before_check)
  if(NOT CMAKE_HOST_WIN32)
    variable_watch(CMAKE_CUDA_COMPILER_INIT _cuda_arch_after_exported)
  endif()
  variable_watch(CMAKE_CUDA_COMPILER_ID_RUN _cuda_arch_after_search)
  variable_watch(CMAKE_CUDA_COMPILER_ID_RESULT _cuda_arch_after_attempt)
  variable_watch(CMAKE_CUDA_COMPILER_LOADED _cuda_arch_after_recall)
endfunction()

# find_package begins.
function(_cuda_arch_before_package name access value)
  if(access STREQUAL "MODIFIED_ACCESS" AND value MATCHES "^CUDA(Toolkit)?$")
    _cuda_arch_owner(owner "")
    _cuda_arch_is_selecting(selecting "${owner}")
    if(owner AND selecting)
      _cuda_arch_use(entry/Steering)
      _cuda_arch_new_outcome(outcome)
      if(value STREQUAL "CUDA")
        _cuda_arch_steer_find_cuda(outcome.errors)
      else()
        _cuda_arch_steer_find_toolkit(outcome.errors)
      endif()
      _cuda_arch_tell(outcome)
    endif()
  endif()
endfunction()

# check_language is about to start its process.
function(_cuda_arch_before_check name access)
  _cuda_arch_owner(owner "")
  _cuda_arch_variable(description _desc "")
  if(owner AND access STREQUAL "MODIFIED_ACCESS" AND description MATCHES " CUDA compiler$")
    _cuda_arch_is_selecting(selecting "${owner}")
    _cuda_arch_variable(cxx CMAKE_CXX_COMPILER "")
    cmake_path(GET cxx PARENT_PATH beside)
    find_program(
      _cuda_arch_usual nvcc PATHS "${beside}" ENV CUDA_PATH PATH_SUFFIXES bin NO_CACHE
      NO_CMAKE_PATH NO_CMAKE_SYSTEM_PATH NO_CMAKE_FIND_ROOT_PATH
    )
    _cuda_arch_environment(exported CUDACXX)
    if(selecting OR NOT (_cuda_arch_usual OR exported))
      _cuda_arch_use(entry/Steering)
      _cuda_arch_new_outcome(outcome)
      _cuda_arch_steer_check(outcome.errors)
      _cuda_arch_tell(outcome)
    endif()
  endif()
endfunction()

# CMake has looked for the program in CUDACXX.
function(_cuda_arch_after_exported name access value file)
  if(access STREQUAL "MODIFIED_ACCESS" AND value STREQUAL "")
    _cuda_arch_owner(owner "")
    if(owner AND file MATCHES "/CMakeDetermineCUDACompiler.cmake$")
      _cuda_arch_use(entry/Rejection)
      _cuda_arch_new_outcome(outcome)
      _cuda_arch_environment(exported CUDACXX)
      _cuda_arch_refuse_absent(
        outcome.errors "${exported}" "CUDACXX names it, but it does not exist."
      )
      _cuda_arch_tell(outcome)
    endif()
  endif()
endfunction()

# CMake has looked for the compiler, and will identify it next unless that was done for it.
function(_cuda_arch_after_search name access value file)
  _cuda_arch_owner(owner "")
  if(owner AND access MATCHES "READ" AND NOT value AND file MATCHES "/CMakeDetermineCUDACompiler")
    _cuda_arch_is_selecting(selecting "${owner}")
    _cuda_arch_variable(compiler CMAKE_CUDA_COMPILER "")
    cmake_path(GET compiler PARENT_PATH folder)
    if(IS_SYMLINK "${compiler}" AND NOT EXISTS "${folder}/nvcc.profile")
      get_filename_component(target "${compiler}" REALPATH)
      string(REGEX MATCH "/nvcc$" stray "${target}") # not Clang's or ccache's link
    else()
      set(stray "")
    endif()
    if(selecting OR stray OR NOT EXISTS "${compiler}")
      _cuda_arch_use(entry/Steering)
      _cuda_arch_new_outcome(outcome)
      _cuda_arch_steer_language(taken outcome.errors)
      _cuda_arch_tell(outcome)
      set(CMAKE_CUDA_COMPILER "${taken.compiler}" PARENT_SCOPE)
      if(NOT taken.host STREQUAL "")
        set(CMAKE_CUDA_HOST_COMPILER "${taken.host}" PARENT_SCOPE)
      endif()
    endif()
  endif()
endfunction()

# CMake has tried to compile with nvcc. Only the first attempt has the user's flags, so it decides.
function(_cuda_arch_after_attempt name access value)
  # cmake-lint: disable=C0103
  if(access STREQUAL "MODIFIED_ACCESS" AND NOT value STREQUAL "0")
    _cuda_arch_owner(owner "")
    _cuda_arch_property(rejected GLOBAL PROPERTY _cuda_arch_host_rejected)
    if(owner AND rejected STREQUAL "")
      _cuda_arch_use(entry/Rejection)
      _cuda_arch_variable(output CMAKE_CUDA_COMPILER_ID_OUTPUT "")
      _cuda_arch_note_rejection(rejected "${output}")
      set_property(GLOBAL PROPERTY _cuda_arch_host_rejected ${rejected})
    endif()
    if(rejected)
      set(__compiler_id_require_success FALSE PARENT_SCOPE) # holds back CMake's own error
    endif()
  endif()
endfunction()

# CMake has read what this build folder knows of the compiler.
function(_cuda_arch_after_recall name access value file)
  if(access STREQUAL "MODIFIED_ACCESS" AND file MATCHES "/CMakeCUDACompiler.cmake$")
    _cuda_arch_owner(owner "")
    _cuda_arch_variable(compiler CMAKE_CUDA_COMPILER "")
    if(owner AND NOT EXISTS "${compiler}" AND NOT EXISTS "${compiler}.exe")
      _cuda_arch_use(entry/Rejection)
      _cuda_arch_new_outcome(outcome)
      _cuda_arch_refuse_absent(
        outcome.errors "${compiler}" "This build folder uses it, but it is gone."
      )
      _cuda_arch_tell(outcome)
    endif()
  endif()
endfunction()

# In a new build folder, CMake checks the list before we can choose. A false value passes that.
function(_cuda_arch_before_identification name access value file)
  _cuda_arch_owner(owner "")
  if(owner AND access MATCHES "READ" AND file MATCHES "/CMakeDetermineCUDACompiler.cmake$")
    _cuda_arch_normal_value(entries CMAKE_CUDA_ARCHITECTURES "")
    if(NOT DEFINED _cuda_arch_hidden_list)
      set(_cuda_arch_hidden_list "${entries}" PARENT_SCOPE)
    endif()
    set(CMAKE_CUDA_ARCHITECTURES CudaArchSelect-NOTFOUND PARENT_SCOPE)
  endif()
endfunction()

# CMake is about to spend a second or more on the compiler, which is time for building the probe.
function(_cuda_arch_during_identification name access)
  _cuda_arch_owner(owner "")
  if(owner AND access STREQUAL "MODIFIED_ACCESS" AND CMAKE_SYSTEM_NAME STREQUAL "Linux")
    if(NOT CMAKE_CROSSCOMPILING AND NOT CUDA_ARCH_GPUS AND NOT DEFINED ENV{CUDA_ARCH_GPUS})
      _cuda_arch_use(gather/Probe)
      _cuda_arch_prepare_probe()
    endif()
  endif()
endfunction()

# Takes the false value back, before any of the project's files is read.
function(_cuda_arch_after_validation name access)
  if(access STREQUAL "MODIFIED_ACCESS" AND DEFINED _cuda_arch_hidden_list)
    if(_cuda_arch_hidden_list STREQUAL "")
      unset(CMAKE_CUDA_ARCHITECTURES PARENT_SCOPE)
    else()
      set(CMAKE_CUDA_ARCHITECTURES "${_cuda_arch_hidden_list}" PARENT_SCOPE)
    endif()
    unset(_cuda_arch_hidden_list PARENT_SCOPE)
  endif()
endfunction()

# Has CMakeCUDAInformation.cmake include Hook.cmake, which chooses. Choosing in a callback would
# work too, but would put CMake's internals into the call stack of every refusal.
function(_cuda_arch_set_hook name access value file)
  _cuda_arch_owner(owner "")
  if(owner AND access STREQUAL "MODIFIED_ACCESS" AND file MATCHES "/CMakeCUDAInformation.cmake$")
    _cuda_arch_variable(displaced CMAKE_USER_MAKE_RULES_OVERRIDE_CUDA "")
    set(_cuda_arch_displaced_hook "${displaced}" PARENT_SCOPE)
    set(hook "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/Hook.cmake")
    set(CMAKE_USER_MAKE_RULES_OVERRIDE_CUDA "${hook}" PARENT_SCOPE)
  endif()
endfunction()

# Gives the project its own hook back.
function(_cuda_arch_remove_hook name access)
  if(access STREQUAL "MODIFIED_ACCESS" AND DEFINED _cuda_arch_displaced_hook)
    if(_cuda_arch_displaced_hook)
      set(CMAKE_USER_MAKE_RULES_OVERRIDE_CUDA "${_cuda_arch_displaced_hook}" PARENT_SCOPE)
    else()
      unset(CMAKE_USER_MAKE_RULES_OVERRIDE_CUDA PARENT_SCOPE)
    endif()
    unset(_cuda_arch_displaced_hook PARENT_SCOPE)
  endif()
endfunction()

# CMake's test of the compiler needs only one architecture. It is a function, so the short list ends
# with it.
function(_cuda_arch_before_compiler_test name access value file)
  if(access STREQUAL "UNKNOWN_DEFINED_ACCESS" AND file MATCHES "/CMakeTestCUDACompiler.cmake$")
    if(_cuda_arch_assigned MATCHES "^[0-9]+[af]?")
      set(kind virtual) # the quickest; identifying the compiler has already made SASS
      if(CMAKE_CUDA_COMPILER_ID STREQUAL "Clang")
        set(kind real)
      endif()
      set(CMAKE_CUDA_ARCHITECTURES ${CMAKE_MATCH_0}-${kind} PARENT_SCOPE)
    endif()
  endif()
endfunction()
