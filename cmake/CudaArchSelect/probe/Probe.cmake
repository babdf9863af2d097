# Asking the probe in detect/probe, which describes this machine as a machine file.

_cuda_arch_use(support/Files support/Json support/Scope probe/RunProbe)

# Where a build folder keeps its probe. The name follows the sources, so the folder outlives an
# update of the module.
function(_cuda_arch_kept_probe out)
  _cuda_arch_own_path(sources detect/probe)
  string(REGEX REPLACE "([[*?])" "[\\1]" pattern "${sources}")
  file(GLOB names RELATIVE "${sources}" "${pattern}/*.?pp")
  set(hashes "")
  foreach(name IN LISTS names)
    file(MD5 "${sources}/${name}" hash)
    string(APPEND hashes ${hash})
  endforeach()
  string(MD5 hash "${hashes}")
  set(${out} "${CMAKE_BINARY_DIR}/CMakeFiles/CudaArchSelect/probe-${hash}.exe" PARENT_SCOPE)
endfunction()

# Has the probe compiled while CMake identifies the CUDA compiler, which takes ten times as long.
function(_cuda_arch_prepare_probe)
  _cuda_arch_kept_probe(kept)
  if(NOT EXISTS "${kept}")
    _cuda_arch_use(probe/BuildProbe)
    _cuda_arch_compile_in_background("${kept}")
  endif()
endfunction()

# This machine as a machine file. The probe runs once a configure. A build folder keeps it, and it
# is built again if it fails: it may be damaged, or have been built on another machine.
function(_cuda_arch_probe out cuda_compiler is_clang)
  _cuda_arch_property(machine GLOBAL PROPERTY _cuda_arch_probed)
  if(machine STREQUAL "")
    set(kept "")
    set(rebuild TRUE)
    if(NOT CMAKE_SCRIPT_MODE_FILE)
      _cuda_arch_kept_probe(kept)
    endif()
    if(EXISTS "${kept}")
      _cuda_arch_run_probe(machine rebuild "${kept}")
    endif()
    if(rebuild)
      _cuda_arch_use(probe/BuildProbe)
      _cuda_arch_fresh_probe(machine "${kept}" "${cuda_compiler}" "${is_clang}")
      _cuda_arch_json_member(status "${machine}" status)
      if(status STREQUAL "no-probe")
        _cuda_arch_use(probe/Smi)
        _cuda_arch_ask_smi(machine "${machine}")
      endif()
    endif()
    set_property(GLOBAL PROPERTY _cuda_arch_probed "${machine}")
  endif()
  set(${out} "${machine}" PARENT_SCOPE)
endfunction()
