# The wrapper in detect/force, which runs in front of nvcc under CUDA_ARCH_FORCE. It is compiled
# once for each build folder.

_cuda_arch_use(support/Files support/Messages support/Scope support/Text)

# Where the wrapper and its files are.
function(_cuda_arch_force_folder out)
  set(${out} "${CMAKE_BINARY_DIR}/CMakeFiles/CudaArchSelect/force" PARENT_SCOPE)
endfunction()

# Compiles the wrapper with the first compiler whose programs run here; in a cross build that is not
# the project's. `out_log` is "" on success.
function(_cuda_arch_compile_wrapper out_log source program nvcc)
  _cuda_arch_use(gather/BuildProbe)
  _cuda_arch_variable(cxx CMAKE_CXX_COMPILER "")
  _cuda_arch_variable(arguments CMAKE_CXX_COMPILER_ARG1 "")
  _cuda_arch_variable(host CMAKE_CUDA_HOST_COMPILER "")
  _cuda_arch_environment(exported CXX)
  separate_arguments(arguments NATIVE_COMMAND "${arguments}")
  if(CMAKE_CROSSCOMPILING)
    set(cxx "")
    set(host "")
  endif()
  # Linked statically it starts sooner, and whatever the build's library path is.
  set(flags.static -std=c++11 -static-libstdc++ -static-libgcc)
  set(flags.gnu -std=c++11)
  set(flags.msvc /EHsc)
  set(flags.nvcc "")
  set(styles static gnu)
  set(usual c++ g++ clang++)
  if(CMAKE_HOST_WIN32)
    list(PREPEND styles msvc)
    list(PREPEND usual cl)
  endif()
  set(log "no C++ compiler was found")
  foreach(compiler IN ITEMS "${cxx}" "${host}" "${exported}" ${usual} "${nvcc}")
    if(compiler STREQUAL nvcc)
      set(styles nvcc)
    endif()
    foreach(style IN LISTS styles)
      if(log AND compiler)
        set(command "${compiler}" ${arguments} ${flags.${style}})
        _cuda_arch_try_compiler(log ${style} "${source}" "${program}" ${command})
        if(NOT log)
          execute_process(COMMAND "${program}" ERROR_VARIABLE said RESULT_VARIABLE why TIMEOUT 20)
          if(NOT said MATCHES "no command")
            set(log "it was built, but cannot be run (${why})")
          endif()
        endif()
      endif()
    endforeach()
    set(arguments "")
  endforeach()
  set(${out_log} "${log}" PARENT_SCOPE)
endfunction()

# The wrapper. Its name follows its sources, so a build folder outlives an update of the module.
# `out_error` gets a refusal, or "".
function(_cuda_arch_wrapper out out_error nvcc)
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
    _cuda_arch_compile_wrapper(log "${sources}/wrapper.cpp" "${folder}/new.exe" "${nvcc}")
    if(NOT log)
      file(RENAME "${folder}/new.exe" "${program}")
    endif()
  endif()
  set(error "")
  if(log)
    _cuda_arch_shown(log "${log}")
    _cuda_arch_message(
      error
      not-forced
      "The wrapper for nvcc cannot be made."
      "Cause    ${log}"
      "To fix: use a build folder in which programs may run, and have a C++ compiler"
      "for this machine on PATH; or do without, with\n    -DCUDA_ARCH_FORCE=OFF"
    )
  endif()
  set(${out} "${program}" PARENT_SCOPE)
  set(${out_error} "${error}" PARENT_SCOPE)
endfunction()
