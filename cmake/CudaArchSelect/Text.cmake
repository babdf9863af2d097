# Keeping foreign text as text, and saying things.

# get_property, but "" where that would unset the variable and so uncover a cache entry of its name.
function(_cuda_arch_property out)
  get_property(_cuda_arch_value ${ARGN})
  set(${out} "${_cuda_arch_value}" PARENT_SCOPE)
endfunction()

# Makes text safe to hold in a list or a record, and harmless on a terminal.
function(_cuda_arch_escape out text)
  if(text MATCHES "^[-A-Za-z0-9 ./_]*$")
    set(${out} "${text}" PARENT_SCOPE)
    return()
  endif()
  string(ASCII 1 first_control)
  string(ASCII 31 127 last_controls)
  string(REGEX REPLACE "[${first_control}-${last_controls}]" "?" text "${text}")
  string(REPLACE "%" "%25" text "${text}")
  string(REPLACE ";" "%3B" text "${text}")
  string(REPLACE "[" "%5B" text "${text}")
  string(REPLACE "\\" "%5C" text "${text}")
  string(REPLACE "]" "%5D" text "${text}")
  string(REPLACE "|" "%7C" text "${text}")
  set(${out} "${text}" PARENT_SCOPE)
endfunction()

# Undoes _cuda_arch_escape.
function(_cuda_arch_unescape out text)
  string(REPLACE "%3B" ";" text "${text}")
  string(REPLACE "%5B" "[" text "${text}")
  string(REPLACE "%5C" "\\" text "${text}")
  string(REPLACE "%5D" "]" text "${text}")
  string(REPLACE "%7C" "|" text "${text}")
  string(REPLACE "%25" "%" text "${text}")
  set(${out} "${text}" PARENT_SCOPE)
endfunction()

# A value as a message shows it: on one line, and cut if it is long.
function(_cuda_arch_shown out text)
  string(REGEX REPLACE "[\t\r\n]+" " " text "${text}")
  string(LENGTH "${text}" size)
  if(size GREATER 300)
    string(SUBSTRING "${text}" 0 300 text)
    string(APPEND text "...")
  endif()
  _cuda_arch_escape(text "${text}")
  _cuda_arch_unescape(text "${text}")
  set(${out} "${text}" PARENT_SCOPE)
endfunction()

# Removes what copying adds to a value: a byte order mark, no-break spaces, quotes, outer blanks.
function(_cuda_arch_tidy out text)
  string(ASCII 239 187 191 byte_order_mark)
  string(ASCII 194 160 no_break_space)
  string(REPLACE "${no_break_space}" " " text "${text}")
  string(REGEX REPLACE "${byte_order_mark}|\\\\?[\"']|“|”|‘|’" "" text "${text}")
  string(STRIP "${text}" text)
  set(${out} "${text}" PARENT_SCOPE)
endfunction()

# Splits text into lower-case words at every separator that lists and flags use.
function(_cuda_arch_words out text)
  _cuda_arch_tidy(text "${text}")
  string(TOLOWER "${text}" text)
  string(REGEX MATCHALL "[^][;,= \t\r\n\\]+" words "${text}")
  set(${out} "${words}" PARENT_SCOPE)
endfunction()

# Joins the first few items as prose: "a, b and c", or "a, b, ... and 12 more".
function(_cuda_arch_prose out items)
  list(LENGTH items count)
  if(count GREATER 12)
    math(EXPR more "${count} - 10")
    list(SUBLIST items 0 10 items)
    list(APPEND items "${more} more")
  endif()
  list(JOIN items ", " text)
  if(count GREATER 1)
    list(POP_BACK items last)
    list(JOIN items ", " text)
    string(APPEND text " and ${last}")
  endif()
  set(${out} "${text}" PARENT_SCOPE)
endfunction()

# Tags a message. CMake rewraps every line that is not indented, so all but the first are.
function(_cuda_arch_tagged out reason text)
  string(STRIP "${text}" text)
  string(REPLACE "\n" "\n  " text "${text}")
  set(${out} "CudaArchSelect [${reason}]: ${text}" PARENT_SCOPE)
endfunction()

# Stops with a tagged message. Each argument after the reason is a line.
function(_cuda_arch_refuse reason)
  set(text "")
  math(EXPR last "${ARGC} - 1")
  foreach(index RANGE 1 ${last} 1)
    string(APPEND text "${ARGV${index}}\n")
  endforeach()
  _cuda_arch_tagged(text ${reason} "${text}")
  _cuda_arch_stop("${text}")
endfunction()

# Stops, given any errors. The last report would describe a build that no longer configures.
function(_cuda_arch_stop errors)
  if(NOT errors STREQUAL "")
    if(NOT CMAKE_SCRIPT_MODE_FILE)
      file(REMOVE "${CMAKE_BINARY_DIR}/CudaArchSelect.json")
    endif()
    message(FATAL_ERROR "${errors}")
  endif()
endfunction()

# Refuses a value, showing it and then the valid forms.
function(_cuda_arch_bad_value name value forms)
  _cuda_arch_shown(value "${value}")
  string(REPLACE "\n" "\n         " forms "${forms}")
  _cuda_arch_refuse(bad-input "${name} is not understood." "Given    ${value}" "Valid    ${forms}")
endfunction()

# Refuses text past a size limit, before any work is spent on it.
function(_cuda_arch_limit name text bytes)
  string(LENGTH "${text}" size)
  if(size GREATER bytes)
    _cuda_arch_refuse(
      bad-input
      "${name} is too long."
      "It has ${size} bytes; the limit is ${bytes}."
    )
  endif()
endfunction()

# One of a fixed set of words, in any letter case.
function(_cuda_arch_keyword out name value keywords)
  _cuda_arch_tidy(word "${value}")
  string(TOLOWER "${word}" word)
  if(NOT word IN_LIST keywords)
    list(JOIN keywords ", " forms)
    _cuda_arch_bad_value("${name}" "${value}" "${forms}")
  endif()
  set(${out} "${word}" PARENT_SCOPE)
endfunction()

# Prints to stdout, which message() cannot. In pieces, since a command line has a size limit.
function(_cuda_arch_print text)
  string(LENGTH "${text}" size)
  foreach(start RANGE 0 ${size} 8000)
    string(SUBSTRING "${text}\n" ${start} 8000 piece)
    execute_process(COMMAND "${CMAKE_COMMAND}" -E echo_append "${piece}" COMMAND_ERROR_IS_FATAL ANY)
  endforeach()
endfunction()
