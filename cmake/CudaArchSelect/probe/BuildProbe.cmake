# Compiling the probe and the wrapper. The compiler is called directly: try_compile is slow, and
# cannot run while CUDA is being enabled.

_cuda_arch_use(support/Files support/Json support/Scope support/Text probe/RunProbe)

# The arguments for a style of compiler: msvc, nvcc or gnu; lean for the probe on Linux; static or
# cxx11 for the wrapper.
function(_cuda_arch_compile_arguments out style source program)
  if(style STREQUAL "msvc")
    set(arguments /nologo /EHsc "${source}" "/Fe${program}")
  elseif(style STREQUAL "nvcc")
    set(arguments -x c++ --cudart none "${source}" -o "${program}")
  else()
    set(arguments -x c++ "${source}" -o "${program}")
  endif()
  if(style STREQUAL "lean")
    # A third faster, as the probe needs no C++ library, exceptions or hardening.
    list(APPEND arguments -pipe -std=c++98 -fno-exceptions -fno-asynchronous-unwind-tables)
    list(APPEND arguments -fno-stack-protector -U_FORTIFY_SOURCE -fno-pie -no-pie)
    list(APPEND arguments -fno-use-linker-plugin -nodefaultlibs -lc)
  elseif(style STREQUAL "static") # it starts sooner, and whatever the build's library path is
    list(APPEND arguments -std=c++11 -static-libstdc++ -static-libgcc)
  elseif(style STREQUAL "cxx11")
    list(APPEND arguments -std=c++11)
  endif()
  if(CMAKE_HOST_SYSTEM_NAME STREQUAL "Linux")
    list(APPEND arguments -ldl)
  endif()
  set(${out} "${arguments}" PARENT_SCOPE)
endfunction()

# Starts to compile the probe to `kept`, and does not wait. If that fails or is late, the probe is
# simply compiled again when it is needed.
function(_cuda_arch_compile_in_background kept)
  _cuda_arch_variable(compiler CMAKE_CXX_COMPILER "")
  _cuda_arch_environment(exported CXX)
  set(compilers "${compiler}" "${exported}" c++)
  list(REMOVE_ITEM compilers "")
  list(GET compilers 0 compiler)
  cmake_path(GET kept PARENT_PATH folder)
  file(MAKE_DIRECTORY "${folder}")
  string(RANDOM LENGTH 16 unique)
  set(program "${folder}/unfinished-${unique}.exe")
  _cuda_arch_own_path(source detect/probe/probe.cpp)
  _cuda_arch_compile_arguments(arguments lean "${source}" "${program}")
  set(steps [["$@" && test ! -e "$kept" && mv "$new" "$kept" || rm -f "$new"]])
  set(script "new=$1 kept=$2\nshift 2\n(${steps}) </dev/null >/dev/null 2>&1 &")
  execute_process(
    COMMAND /bin/sh -c "${script}" sh "${program}" "${kept}" "${compiler}" ${arguments} OUTPUT_QUIET
                                                                                        ERROR_QUIET
  )
endfunction()

# Tries one compiler command, given as the further arguments. `out_log` becomes "" on success, and
# else what the compiler said, if it said anything.
function(_cuda_arch_try_compiler out_log style source program)
  _cuda_arch_compile_arguments(arguments ${style} "${source}" "${program}")
  cmake_path(GET program PARENT_PATH folder)
  execute_process(
    COMMAND ${ARGN} ${arguments} WORKING_DIRECTORY "${folder}" OUTPUT_VARIABLE printed
    ERROR_VARIABLE printed RESULT_VARIABLE result TIMEOUT 120
  )
  if(result EQUAL 0 AND EXISTS "${program}" AND style MATCHES "static|cxx11")
    # The compiler may be one for another machine. Without arguments, the wrapper only complains.
    execute_process(COMMAND "${program}" ERROR_VARIABLE said RESULT_VARIABLE why TIMEOUT 20)
    set(${out_log} "it was built, but cannot be run (${why})" PARENT_SCOPE)
    if(said MATCHES "CudaArchSelect")
      set(${out_log} "" PARENT_SCOPE)
    endif()
  elseif(result EQUAL 0 AND EXISTS "${program}")
    set(${out_log} "" PARENT_SCOPE)
  elseif(NOT printed STREQUAL "")
    set(${out_log} "${ARGV4} said: ${printed}" PARENT_SCOPE)
  endif()
endfunction()

# Tries cl.exe, as _cuda_arch_try_compiler does. It has no headers outside a developer prompt, so it
# is then run as in that of each Visual Studio.
function(_cuda_arch_try_visual_studio out_log source program)
  _cuda_arch_use(support/Search support/VisualStudio)
  set(log "${${out_log}}")
  set(files "")
  if(DEFINED ENV{INCLUDE})
    _cuda_arch_try_compiler(log msvc "${source}" "${program}" cl)
  endif()
  if(log)
    _cuda_arch_studios(studios)
    _cuda_arch_files_under(files "${studios}" VC/Auxiliary/Build/vcvars64.bat)
  endif()
  foreach(vcvars IN LISTS files)
    _cuda_arch_unescape(vcvars "${vcvars}")
    _cuda_arch_compile_in_prompt(printed "${vcvars}" "${source}" "${program}")
    if(EXISTS "${program}")
      set(log "")
      break()
    endif()
    set(log "cl said: ${printed}")
  endforeach()
  set(${out_log} "${log}" PARENT_SCOPE)
endfunction()

# Compiles a program with the first compiler that can, in each of the `styles`; the CUDA compiler,
# which may be "", comes last. `out_log` is "" on success. A cross build's own are left out.
function(_cuda_arch_compile_program out_log source program styles cuda_compiler is_clang)
  set(log "no C++ compiler was found")
  if(CMAKE_HOST_WIN32)
    _cuda_arch_try_visual_studio(log "${source}" "${program}")
    list(PREPEND styles msvc)
  endif()
  if(NOT CMAKE_HOST_SYSTEM_NAME STREQUAL "Linux")
    list(REMOVE_ITEM styles lean)
  endif()
  _cuda_arch_variable(cxx CMAKE_CXX_COMPILER "")
  _cuda_arch_variable(arguments CMAKE_CXX_COMPILER_ARG1 "")
  _cuda_arch_variable(host CMAKE_CUDA_HOST_COMPILER "")
  _cuda_arch_environment(exported CXX)
  separate_arguments(arguments NATIVE_COMMAND "${arguments}")
  if(CMAKE_CROSSCOMPILING)
    set(cxx "")
    set(host "")
  endif()
  foreach(compiler IN ITEMS "${cxx}" "${host}" "${exported}" c++ g++ clang++)
    foreach(style IN LISTS styles)
      if(log AND compiler)
        _cuda_arch_try_compiler(log ${style} "${source}" "${program}" ${compiler} ${arguments})
      endif()
    endforeach()
    set(arguments "")
  endforeach()

  if(log AND is_clang)
    _cuda_arch_try_compiler(log gnu "${source}" "${program}" "${cuda_compiler}")
  elseif(log AND cuda_compiler AND NOT CMAKE_HOST_WIN32) # there it would only call cl.exe again
    _cuda_arch_try_compiler(log nvcc "${source}" "${program}" "${cuda_compiler}")
  endif()
  set(${out_log} "${log}" PARENT_SCOPE)
endfunction()

# Why an empty program cannot be run in a folder, or "". It tells a probe that never started from
# one that the driver killed.
function(_cuda_arch_why_nothing_runs out folder cuda_compiler is_clang)
  set(program "${folder}/empty.exe")
  file(WRITE "${folder}/empty.cpp" "int main() { return 0; }\n")
  _cuda_arch_compile_program(
    why "${folder}/empty.cpp" "${program}" "lean;gnu" "${cuda_compiler}" "${is_clang}"
  )
  if(NOT why)
    execute_process(COMMAND "${program}" RESULT_VARIABLE why OUTPUT_QUIET ERROR_QUIET TIMEOUT 20)
  endif()
  if(why EQUAL 0)
    set(why "")
  endif()
  set(${out} "${why}" PARENT_SCOPE)
endfunction()

# Builds and runs the probe under `base`, and gives a machine file. It works in a folder of its
# own, as another configure may be at it too. A probe that starts moves to `kept`, if given.
function(_cuda_arch_probe_under out base kept cuda_compiler is_clang)
  string(RANDOM LENGTH 16 unique)
  set(folder "${base}/cuda-arch-${unique}")
  # Copying a file of about the probe's size is a test for room that does not stop CMake.
  _cuda_arch_own_path(sample cmake/CudaArchSelect/names.json)
  file(COPY_FILE "${sample}" "${folder}" RESULT failure) # cmake-lint: disable=E1126
  file(REMOVE "${folder}")
  if(failure)
    set(problem "the GPU probe cannot be written in ${base} (${failure})")
    _cuda_arch_failed_probe(machine no-probe probe-folder "${problem}")
    set(${out} "${machine}" PARENT_SCOPE)
    return()
  endif()

  file(MAKE_DIRECTORY "${folder}")
  _cuda_arch_own_path(source detect/probe/probe.cpp)
  set(program "${folder}/probe.exe")
  _cuda_arch_compile_program(
    log "${source}" "${program}" "lean;gnu" "${cuda_compiler}" "${is_clang}"
  )
  if(log)
    _cuda_arch_failed_probe(machine no-probe "" "the GPU probe could not be built: ${log}")
  else()
    _cuda_arch_run_probe(machine suspect "${program}")
    set(why "")
    if(suspect)
      _cuda_arch_why_nothing_runs(why "${folder}" "${cuda_compiler}" "${is_clang}")
    endif()
    if(NOT why STREQUAL "")
      set(problem "the GPU probe was built, but cannot be run in ${base} (${why})")
      _cuda_arch_failed_probe(machine no-probe probe-start "${problem}")
    elseif(NOT kept STREQUAL "")
      file(RENAME "${program}" "${kept}" RESULT ignored) # Windows cannot replace a running one
    endif()
  endif()
  file(REMOVE_RECURSE "${folder}")
  set(${out} "${machine}" PARENT_SCOPE)
endfunction()

# A machine file from a newly built probe. Where a folder is full or forbids running programs, the
# next is tried. `kept` is where a build folder keeps its probe, or "".
function(_cuda_arch_fresh_probe out kept cuda_compiler is_clang)
  # cmake-lint: disable=C0103
  _cuda_arch_own_path(source detect/probe/probe.cpp)
  if(NOT EXISTS "${source}")
    _cuda_arch_failed_probe(machine no-probe probe-source "${source} is missing")
    set(${out} "${machine}" PARENT_SCOPE)
    return()
  endif()
  cmake_path(GET kept PARENT_PATH own)
  if(NOT own STREQUAL "")
    file(MAKE_DIRECTORY "${own}")
  endif()
  _cuda_arch_environment(tmpdir TMPDIR)
  _cuda_arch_environment(temp TEMP)
  set(result "")
  foreach(base IN ITEMS "${own}" "${tmpdir}" "${temp}" /tmp "${CMAKE_BINARY_DIR}")
    if(NOT IS_DIRECTORY "${base}")
      continue()
    endif()
    cmake_path(ABSOLUTE_PATH base NORMALIZE)
    if(NOT result STREQUAL "")
      set(kept "")
      set(ENV{TMPDIR} "${base}") # the compiler needs room too
    endif()
    _cuda_arch_probe_under(machine "${base}" "${kept}" "${cuda_compiler}" "${is_clang}")
    _cuda_arch_json_member(status "${machine}" status)
    if(NOT status STREQUAL "no-probe")
      set(result "${machine}")
      break()
    elseif(result STREQUAL "")
      set(result "${machine}")
    endif()
  endforeach()
  if(tmpdir STREQUAL "")
    unset(ENV{TMPDIR})
  else()
    set(ENV{TMPDIR} "${tmpdir}")
  endif()
  set(${out} "${result}" PARENT_SCOPE)
endfunction()
