# The audit's warnings that are about no target in particular.

_cuda_arch_use(support/Scope support/Text choose/Decision explain/Describe)

# Of FindCUDAToolkit's result in a directory.
function(_cuda_arch_two_toolkits out found directory id)
  _cuda_arch_use(toolkit/OtherToolkit)
  _cuda_arch_load(decision ${id})
  _cuda_arch_variable(folder CUDAToolkit_BIN_DIR "${directory}")
  _cuda_arch_describe_setup(setup "" decision.toolkit decision.machine)
  cmake_path(GET folder PARENT_PATH root)
  _cuda_arch_toolkit_flag(flag ${found} "${folder}/nvcc" "${root}" decision.toolkit)
  set(text "The compiler and the CUDA libraries come from different toolkits.\n${setup}")
  string(APPEND text "Found    ${found} (${folder}), by find_package(CUDAToolkit)\n")
  string(
    APPEND text "The CUDA:: libraries may not link with this code, and may need a newer driver.\n"
  )
  string(APPEND text "To fix, configure a new build folder with one of these:\n")
  string(APPEND text "      -DCUDAToolkit_ROOT=<the folder of CUDA ${decision.toolkit.version}>\n")
  set(${out} "${text}      ${flag}" PARENT_SCOPE)
endfunction()

# Of settings that a directory made after the list was chosen.
function(_cuda_arch_late_settings out late directory)
  _cuda_arch_prose(names "${late}")
  get_directory_property(folder DIRECTORY "${directory}" SOURCE_DIR)
  set(text "${names} had no effect.\nFile     ${folder}/CMakeLists.txt\n")
  string(APPEND text "The list was already chosen. To fix: set it before include(CudaArchSelect).")
  set(${out} "${text}" PARENT_SCOPE)
endfunction()

# Of a directory where the include had no effect.
function(_cuda_arch_unapplied out directory)
  get_directory_property(folder DIRECTORY "${directory}" SOURCE_DIR)
  set(text "The chosen list was not applied.\nFile     ${folder}/CMakeLists.txt\n")
  string(APPEND text "It was chosen inside a function or block, and ended with that.\n")
  string(APPEND text "To fix: at file scope, after CUDA is enabled and before any target, add\n")
  set(${out} "${text}    include(CudaArchSelect)" PARENT_SCOPE)
endfunction()
