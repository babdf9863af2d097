# Looking for programs, and running those that nobody vouched for. Lists hold escaped paths.

# The folders in an environment variable such as PATH.
function(_cuda_arch_folders_in out name)
  _cuda_arch_environment(text ${name})
  if(CMAKE_HOST_WIN32)
    string(REPLACE "\\" "/" text "${text}")
    _cuda_arch_escape_each(folders "${text}")
  else()
    _cuda_arch_escape(folders "${text}")
    string(REPLACE ":" ";" folders "${folders}")
  endif()
  list(FILTER folders INCLUDE REGEX "^(/|.:/)") # a build does not run in this folder
  list(TRANSFORM folders REPLACE "/+$" "")
  set(${out} "${folders}" PARENT_SCOPE)
endfunction()

# The files under some folders that match the patterns, which are the further arguments.
function(_cuda_arch_files_under out folders)
  set(files "")
  foreach(folder IN LISTS folders)
    _cuda_arch_unescape(folder "${folder}")
    string(REGEX REPLACE "([[*?])" "[\\1]" literal "${folder}")
    foreach(pattern IN LISTS ARGN)
      if(pattern MATCHES "[[*]")
        file(GLOB found LIST_DIRECTORIES false "${literal}/${pattern}")
        _cuda_arch_escape_each(found "${found}")
        list(APPEND files ${found})
      elseif(EXISTS "${folder}/${pattern}" AND NOT IS_DIRECTORY "${folder}/${pattern}")
        _cuda_arch_escape(found "${folder}/${pattern}")
        list(APPEND files "${found}")
      endif()
    endforeach()
  endforeach()
  set(${out} "${files}" PARENT_SCOPE)
endfunction()

# What a program prints, within limits of time and size. `out_fault` is "" if it succeeds.
function(_cuda_arch_run_guarded out out_fault program)
  set(seconds 10)
  set(size 0)
  if(program MATCHES "/nvcc$" AND EXISTS "${program}.profile" AND EXISTS "${program}")
    file(SIZE "${program}" size)
  endif()
  # CMake would keep any amount of output. NVIDIA's own program is spared the three more processes.
  if(CMAKE_HOST_UNIX AND size LESS 1000000)
    set(script [=[("$0" "$@" 2>&1 </dev/null && echo =0 || echo =$?) | head -c 500000]=])
    execute_process(
      COMMAND /bin/sh -c "${script}" "${program}" ${ARGN} OUTPUT_VARIABLE text ERROR_QUIET
      RESULT_VARIABLE result TIMEOUT ${seconds}
    )
    string(FIND "${text}" "=" end REVERSE)
    string(LENGTH "${text}" size)
    if(size GREATER_EQUAL 500000)
      set(result flood)
    elseif(result EQUAL 0 AND end GREATER_EQUAL 0)
      string(SUBSTRING "${text}" ${end} -1 result)
      string(REGEX MATCH "[0-9]+" result "${result}")
      string(SUBSTRING "${text}" 0 ${end} text)
    endif()
  else()
    execute_process(
      COMMAND "${program}" ${ARGN} OUTPUT_VARIABLE text ERROR_VARIABLE text RESULT_VARIABLE result
      TIMEOUT ${seconds}
    )
  endif()
  set(fault "")
  if(result MATCHES "timeout")
    set(fault "did not answer within ${seconds} seconds")
  elseif(result STREQUAL "flood")
    set(fault "does not stop printing")
  elseif(NOT result EQUAL 0)
    string(STRIP "${text}" said)
    _cuda_arch_shown(fault "failed (${result}) ${said}")
    string(STRIP "${fault}" fault)
  endif()
  set(${out} "${text}" PARENT_SCOPE)
  set(${out_fault} "${fault}" PARENT_SCOPE)
endfunction()
