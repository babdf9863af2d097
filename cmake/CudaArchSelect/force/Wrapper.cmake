# The wrapper in detect/force, which runs in front of nvcc under CUDA_ARCH_FORCE. It is compiled
# once for each build folder.

# Where the wrapper and its files are.
function(_cuda_arch_force_folder out)
  set(${out} "${CMAKE_BINARY_DIR}/CMakeFiles/CudaArchSelect/force" PARENT_SCOPE)
endfunction()

# The wrapper. Its name follows its sources, so a build folder outlives an update of the module.
# If it cannot be made it is "", and a refusal is queued.
function(_cuda_arch_wrapper out nvcc)
  _cuda_arch_own_path(sources detect/force)
  _cuda_arch_force_folder(folder)
  set(hashes "")
  set(log "")
  set(headers codes kernels lowered options rewrite stripper system)
  list(TRANSFORM headers APPEND .hpp)
  foreach(name IN LISTS headers ITEMS wrapper.cpp)
    if(EXISTS "${sources}/${name}")
      file(MD5 "${sources}/${name}" hash)
      string(APPEND hashes ${hash})
    else()
      set(log "${sources}/${name} is missing")
    endif()
  endforeach()
  string(MD5 hash "${hashes}")
  set(program "${folder}/wrapper-${hash}.exe")
  if(NOT log AND NOT EXISTS "${program}")
    file(MAKE_DIRECTORY "${folder}")
    _cuda_arch_use(probe/BuildProbe)
    _cuda_arch_compile_program(
      log "${sources}/wrapper.cpp" "${folder}/new.exe" "static;cxx11" "${nvcc}"
    )
    if(NOT log)
      file(RENAME "${folder}/new.exe" "${program}")
    endif()
  endif()
  if(log)
    set(program "")
    _cuda_arch_shown(log "${log}")
    set(fix "To fix: use a build folder in which programs may run, and have a C++ compiler\n")
    string(APPEND fix "for this machine on PATH; or do without, with\n    -DCUDA_ARCH_FORCE=OFF")
    _cuda_arch_say(
      error not-forced "The wrapper for nvcc cannot be made." "Cause    ${log}" "${fix}"
    )
  endif()
  set(${out} "${program}" PARENT_SCOPE)
endfunction()
