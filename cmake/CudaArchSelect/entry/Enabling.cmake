# Stepping in while CMake enables CUDA, where none of the project's code runs.
#
# Each step is a variable_watch callback on a variable that CMake's own modules touch at the right
# moment. CMake reads a watched value again as code, so none of them may ever hold a backslash.

# Watches for the steps, in the order in which they come. They rely on this in CMake's modules:
#
# CMakeDetermineCUDACompiler   reads _ID_RUN before it checks the list, sets _ID_FLAGS_ALWAYS before
#                              it identifies the compiler, and sets _ENV_VAR after both
# CMakeCUDAInformation         sets _OUTPUT_EXTENSION before it includes the user's rules, and
#                              _INFORMATION_LOADED after
# CMakeTestCUDACompiler        asks whether _ABI_COMPILED is defined before its first compile
function(_cuda_arch_watch_enabling)
  if(CMAKE_GENERATOR MATCHES "Visual Studio")
    _cuda_arch_use(toolkit/VisualStudioWatch)
    _cuda_arch_watch_visual_studio()
  else()
    _cuda_arch_use(toolkit/Watch)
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

# In a new build folder, CMake checks the list before we can choose. A false value passes that.
function(_cuda_arch_before_identification name access value file)
  _cuda_arch_owner(owner)
  if(owner AND access MATCHES "READ" AND file MATCHES "/CMakeDetermineCUDACompiler.cmake$")
    _cuda_arch_normal_value(entries CMAKE_CUDA_ARCHITECTURES)
    if(NOT DEFINED _cuda_arch_hidden_list)
      set(_cuda_arch_hidden_list "${entries}" PARENT_SCOPE)
    endif()
    set(CMAKE_CUDA_ARCHITECTURES CudaArchSelect-NOTFOUND PARENT_SCOPE)
  endif()
endfunction()

# CMake is about to spend a second or more on the compiler, which is time for building the probe.
function(_cuda_arch_during_identification name access)
  _cuda_arch_owner(owner)
  if(owner AND access STREQUAL "MODIFIED_ACCESS" AND CMAKE_SYSTEM_NAME STREQUAL "Linux")
    if(NOT CMAKE_CROSSCOMPILING AND NOT CUDA_ARCH_GPUS AND NOT DEFINED ENV{CUDA_ARCH_GPUS})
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
  _cuda_arch_owner(owner)
  if(owner AND access STREQUAL "MODIFIED_ACCESS" AND file MATCHES "/CMakeCUDAInformation.cmake$")
    _cuda_arch_variable(displaced CMAKE_USER_MAKE_RULES_OVERRIDE_CUDA)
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
