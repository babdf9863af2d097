# Stepping in while Visual Studio's generator enables CUDA; see Enabling.cmake. Its toolset decides
# on the toolkit, so nothing is selected: these only explain a failure.

_cuda_arch_use(support/Messages settings/Owner)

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
  _cuda_arch_owner(owner "")
  if(owner AND access STREQUAL "MODIFIED_ACCESS" AND NOT CMAKE_VS_PLATFORM_TOOLSET_CUDA)
    _cuda_arch_use(toolkit/SetupFaults)
    _cuda_arch_new_outcome(outcome)
    set(why "Visual Studio has no toolkit's integration, which NVIDIA's installer adds to it.")
    _cuda_arch_refuse_absent(outcome.errors "none" "${why}")
    _cuda_arch_tell(outcome)
  endif()
endfunction()

# CMake 3.22 makes compute_,sm_ of the false value that hides the list.
function(_cuda_arch_after_code_generation name access value)
  if(access STREQUAL "MODIFIED_ACCESS" AND value MATCHES "^compute_,sm_")
    set(${name} "" PARENT_SCOPE)
  endif()
endfunction()

# The refusal where MSBuild lacks the variable by which it finds the toolkit of an nvcc.
function(_cuda_arch_refuse_old_prompt out nvcc)
  _cuda_arch_use(support/Text explain/Describe toolkit/Toolsets)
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
  _cuda_arch_message(
    text no-toolkit "MSBuild cannot find CUDA ${version}."
    "${variable} is not set, as in a prompt that was opened before the installation." "${fixes}"
  )
  set(${out} "${text}" PARENT_SCOPE)
endfunction()

# Stops with the reason for a failure of MSBuild, if its output shows one that we can explain.
function(_cuda_arch_explain_msbuild output)
  _cuda_arch_use(support/VisualStudio toolkit/SetupFaults)
  _cuda_arch_new_outcome(outcome)
  _cuda_arch_toolset_nvcc(nvcc)
  if(EXISTS "${CMAKE_CUDA_COMPILER}")
    set(nvcc "${CMAKE_CUDA_COMPILER}")
  endif()
  if(EXISTS "${nvcc}" AND output MATCHES "The CUDA Toolkit [v0-9. ]*directory '' does not exist")
    _cuda_arch_refuse_old_prompt(outcome.errors "${nvcc}")
  elseif(EXISTS "${nvcc}")
    _cuda_arch_rejection(outcome.errors "${nvcc}" "${output}" FALSE)
  endif()
  if(NOT outcome.errors AND output MATCHES "MSB4019[^\n]*CUDA [0-9.]+props")
    set(why "The generator's toolset names it, but Visual Studio lacks its integration.")
    _cuda_arch_refuse_absent(outcome.errors "CUDA ${CMAKE_VS_PLATFORM_TOOLSET_CUDA}" "${why}")
  endif()
  _cuda_arch_tell(outcome)
endfunction()

# MSBuild has tried to compile with nvcc.
function(_cuda_arch_after_msbuild name access value)
  _cuda_arch_owner(owner "")
  if(owner AND access STREQUAL "MODIFIED_ACCESS" AND NOT value STREQUAL "0")
    _cuda_arch_explain_msbuild("${CMAKE_CUDA_COMPILER_ID_OUTPUT}")
  endif()
endfunction()

# A newer CMake waives nvcc's check to identify it, so the rejection comes with its test.
function(_cuda_arch_after_compiler_test name access value)
  _cuda_arch_owner(owner "")
  if(owner AND access STREQUAL "READ_ACCESS" AND NOT value AND __CMAKE_CUDA_COMPILER_OUTPUT)
    _cuda_arch_explain_msbuild("${__CMAKE_CUDA_COMPILER_OUTPUT}")
  endif()
endfunction()
