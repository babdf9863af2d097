# Noting, for the audit, what a custom command runs under CUDA_ARCH_FORCE. Two global properties get
# the notes: _cuda_arch_forced_commands and _cuda_arch_unforced_commands.

# Whether some escaped words of commands hand nvcc on, or run a script or a makefile that names it.
# `all` are the words of the whole call, among which is the folder of a make.
function(_cuda_arch_hands_nvcc_on out words all)
  set(${out} TRUE PARENT_SCOPE)
  set(nvcc "(^|[ \t=:,/\\'\"{(;]|%5C|%3B)nvcc(\\.exe)?($|[ \t>,'\";)]|%3B)")
  _cuda_arch_variable(compiler CMAKE_CUDA_COMPILER)
  string(FIND "${words}" "${compiler}" position)
  if(words MATCHES "${nvcc}" OR (compiler AND position GREATER -1))
    return()
  endif()
  set(files "${words}")
  list(FILTER files INCLUDE REGEX "\\.(sh|bash|bat|cmd|ps1|py|pl|cmake|mk)$|Makefile$")
  if(words MATCHES "(^|[;/])g?make(;|$)|[$][(]MAKE[)]")
    list(TRANSFORM all APPEND /Makefile)
    list(APPEND files ${all})
  endif()
  foreach(file IN LISTS files)
    _cuda_arch_unescape(file "${file}")
    foreach(base IN ITEMS "${CMAKE_CURRENT_BINARY_DIR}" "${CMAKE_CURRENT_SOURCE_DIR}")
      cmake_path(ABSOLUTE_PATH file BASE_DIRECTORY "${base}" OUTPUT_VARIABLE path)
      if(EXISTS "${path}" AND NOT IS_DIRECTORY "${path}")
        file(STRINGS "${path}" lines LIMIT_INPUT 1000000 REGEX "nvcc")
        _cuda_arch_escape_each(lines "${lines}")
        list(FILTER lines EXCLUDE REGEX "^[ \t]*#")
        if(lines MATCHES "${nvcc}")
          return()
        endif()
      endif()
    endforeach()
  endforeach()
  set(${out} FALSE PARENT_SCOPE)
endfunction()

# Notes a call, given what _cuda_arch_find_nvcc_commands `found` in its `words`. `target` may be "",
# and so may the `id` of the decision if no command is forced.
function(_cuda_arch_note_custom_command found target id words)
  _cuda_arch_short_path(file "${CMAKE_CURRENT_LIST_FILE}")
  _cuda_arch_escape(file "${file}")
  if(${found}.others MATCHES "(^|[;/])(ptxas|nvlink|fatbinary)(\\.exe)?;.*(sm|compute)[_=][0-9]")
    set(why "a custom command in <> runs one of nvcc's own steps, which is not forced")
    set_property(GLOBAL APPEND PROPERTY _cuda_arch_unforced_commands "${target}|${file}|${why}")
  endif()
  foreach(command IN LISTS ${found}.commands)
    if(command MATCHES "(&&|%7C|env)%3B[^%]*nvcc") # within one list
      set(why "a custom command in <> has a second nvcc in one argument, which is not forced")
      set_property(GLOBAL APPEND PROPERTY _cuda_arch_unforced_commands "${target}|${file}|${why}")
    elseif(NOT command MATCHES "^[^%]*(%3B(-V|--version|--help|--list-gpu-[a-z]+))*$|%3B-dlink%3B")
      set_property(
        GLOBAL APPEND PROPERTY _cuda_arch_forced_commands "${target}|${id}|${file}|${command}"
      )
    endif()
  endforeach()
  if(NOT words MATCHES "-stamp/|-complete;") # the steps of an external project have their own line
    _cuda_arch_hands_nvcc_on(hands_on "${${found}.others}" "${words}")
    if(hands_on)
      set(why "nvcc is handed on by a custom command in <>, and is not forced there")
      set_property(GLOBAL APPEND PROPERTY _cuda_arch_unforced_commands "${target}|${file}|${why}")
    endif()
  endif()
endfunction()
