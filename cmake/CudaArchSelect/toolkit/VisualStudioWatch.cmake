# Stepping in while Visual Studio's generator enables CUDA; see Enabling.cmake. Its toolset decides
# on the toolkit, so nothing is selected: these only explain a failure.

# Watches for the steps, in the order in which they come.
function(_cuda_arch_watch_visual_studio)
  variable_watch(CMAKE_CUDA_COMPILER_ID_RUN _cuda_arch_before_toolset)
  if(CMAKE_VERSION VERSION_LESS 3.25)
    variable_watch(cuda_codegen _cuda_arch_after_code_generation)
  endif()
  variable_watch(CMAKE_CUDA_COMPILER_ID_RESULT _cuda_arch_after_msbuild)
  variable_watch(CMAKE_CUDA_COMPILER_WORKS _cuda_arch_after_compiler_test)
endfunction()

# CMake is about to identify the toolset's nvcc, if there is one.
function(_cuda_arch_before_toolset name access)
  _cuda_arch_owner(owner)
  if(owner AND access STREQUAL "MODIFIED_ACCESS" AND NOT CMAKE_VS_PLATFORM_TOOLSET_CUDA)
    _cuda_arch_use(toolkit/SetupFaults)
    set(why "Visual Studio has no toolkit's integration, which NVIDIA's installer adds to it.")
    _cuda_arch_refuse_absent(none "${why}")
    _cuda_arch_tell()
  endif()
endfunction()

# CMake 3.22 makes compute_,sm_ of the false value that hides the list.
function(_cuda_arch_after_code_generation name access value)
  if(access STREQUAL "MODIFIED_ACCESS" AND value MATCHES "^compute_,sm_")
    set(${name} "" PARENT_SCOPE)
  endif()
endfunction()

# Queues the refusal where MSBuild lacks the variable by which it finds the toolkit of an nvcc.
function(_cuda_arch_refuse_old_prompt nvcc)
  _cuda_arch_use(toolkit/Toolsets)
  set(version ${CMAKE_VS_PLATFORM_TOOLSET_CUDA})
  string(REPLACE "." "_" variable "CUDA_PATH_V${version}")
  string(REGEX REPLACE "/bin/nvcc.exe$" "" root "${nvcc}")
  _cuda_arch_escape(field "cuda=${root}")
  _cuda_arch_toolset_flag(flag "${field}")
  _cuda_arch_escape(flag "${flag}")
  set(fixes "open a new prompt, or restart the editor, and configure again")
  list(
    APPEND fixes "name the toolkit's folder, and configure a new build folder, with\n      ${flag}"
  )
  _cuda_arch_describe_fixes(fixes "${fixes}")
  set(why "${variable} is not set, as in a prompt that was opened before the installation.")
  _cuda_arch_say(error no-toolkit "MSBuild cannot find CUDA ${version}." "${why}" "${fixes}")
endfunction()

# Stops with the reason for a failure of MSBuild, if its output shows one that we can explain.
function(_cuda_arch_explain_msbuild output)
  _cuda_arch_use(support/VisualStudio toolkit/SetupFaults)
  _cuda_arch_toolset_nvcc(nvcc)
  if(EXISTS "${CMAKE_CUDA_COMPILER}")
    set(nvcc "${CMAKE_CUDA_COMPILER}")
  endif()
  if(EXISTS "${nvcc}" AND output MATCHES "The CUDA Toolkit [v0-9. ]*directory '' does not exist")
    _cuda_arch_refuse_old_prompt("${nvcc}")
  elseif(EXISTS "${nvcc}")
    _cuda_arch_refuse_rejected_host("${nvcc}" "${output}" FALSE)
  endif()
  _cuda_arch_queued_errors(errors)
  if(NOT errors AND output MATCHES "MSB4019[^\n]*CUDA [0-9.]+props")
    set(why "The generator's toolset names it, but Visual Studio lacks its integration.")
    _cuda_arch_refuse_absent("CUDA ${CMAKE_VS_PLATFORM_TOOLSET_CUDA}" "${why}")
  endif()
  _cuda_arch_tell()
endfunction()

# MSBuild has tried to compile with nvcc.
function(_cuda_arch_after_msbuild name access value)
  _cuda_arch_owner(owner)
  if(owner AND access STREQUAL "MODIFIED_ACCESS" AND NOT value STREQUAL "0")
    _cuda_arch_explain_msbuild("${CMAKE_CUDA_COMPILER_ID_OUTPUT}")
  endif()
endfunction()

# A newer CMake waives nvcc's check to identify it, so the rejection comes with its test.
function(_cuda_arch_after_compiler_test name access value)
  _cuda_arch_owner(owner)
  if(owner AND access STREQUAL "READ_ACCESS" AND NOT value AND __CMAKE_CUDA_COMPILER_OUTPUT)
    _cuda_arch_explain_msbuild("${__CMAKE_CUDA_COMPILER_OUTPUT}")
  endif()
endfunction()
