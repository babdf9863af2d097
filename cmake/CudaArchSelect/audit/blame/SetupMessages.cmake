# The audit's warnings that are about no target in particular.

# Of FindCUDAToolkit's result in a directory, once for each pair of versions.
function(_cuda_arch_warn_of_two_toolkits found directory id)
  _cuda_arch_load(decision ${id})
  get_property(told GLOBAL PROPERTY _cuda_arch_told_${decision.toolkit.version}_${found} SET)
  if(told)
    return()
  endif()
  set_property(GLOBAL PROPERTY _cuda_arch_told_${decision.toolkit.version}_${found} TRUE)
  _cuda_arch_use(toolkit/OtherToolkit)
  _cuda_arch_variable(folder CUDAToolkit_BIN_DIR "${directory}")
  _cuda_arch_describe_setup(setup "" decision.toolkit decision.machine)
  cmake_path(GET folder PARENT_PATH root)
  _cuda_arch_toolkit_flag(flag ${found} "${folder}/nvcc" "${root}" decision.toolkit)
  set(text "The compiler and the CUDA libraries come from different toolkits.\n${setup}")
  string(APPEND text "Found    ${found} (${folder}), by find_package(CUDAToolkit)\n")
  string(
    APPEND text "The CUDA:: libraries may not link with this code, and may need a newer driver."
  )
  set(fix "To fix, configure a new build folder with one of these:\n")
  string(APPEND fix "      -DCUDAToolkit_ROOT=<the folder of CUDA ${decision.toolkit.version}>")
  _cuda_arch_say(warning two-toolkits "${text}" "${fix}" "      ${flag}")
endfunction()

# Of settings, each as <name>=<hash>, that a directory made after the list was chosen.
function(_cuda_arch_warn_of_late_settings late directory)
  list(TRANSFORM late REPLACE "=.*" "")
  _cuda_arch_prose(names "${late}")
  get_directory_property(folder DIRECTORY "${directory}" SOURCE_DIR)
  set(fix "The list was already chosen. To fix: set it before include(CudaArchSelect).")
  _cuda_arch_say(
    warning bad-input "${names} had no effect." "File     ${folder}/CMakeLists.txt" "${fix}"
  )
endfunction()

# Of a directory where the include had no effect.
function(_cuda_arch_warn_of_unapplied_list directory)
  get_directory_property(folder DIRECTORY "${directory}" SOURCE_DIR)
  set(text "The chosen list was not applied.\nFile     ${folder}/CMakeLists.txt\n")
  string(APPEND text "It was chosen inside a function or block, and ended with that.\n")
  string(APPEND text "To fix: at file scope, after CUDA is enabled and before any target, add")
  _cuda_arch_say(warning not-covered "${text}" "    include(CudaArchSelect)")
endfunction()
