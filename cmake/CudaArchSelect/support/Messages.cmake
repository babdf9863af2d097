# Printing messages, and refusing bad input.
#
# CMake ends each warning and error with its call stack. To keep that short, messages about the
# build wait in a queue, and are printed near the top by _cuda_arch_tell.

# Queues a message, unless it is there already. The severity is error or warning, and each further
# argument is a line. CMake rewraps every line that is not indented, so all but the first are.
function(_cuda_arch_say severity reason)
  set(text "")
  math(EXPR last "${ARGC} - 1")
  foreach(index RANGE 2 ${last} 1)
    string(APPEND text "${ARGV${index}}\n")
  endforeach()
  string(STRIP "${text}" text)
  string(REPLACE "\n" "\n  " text "${text}")
  _cuda_arch_escape(text "CudaArchSelect [${reason}]: ${text}")
  _cuda_arch_property(queue GLOBAL PROPERTY _cuda_arch_queued_${severity})
  if(NOT text IN_LIST queue)
    set_property(GLOBAL APPEND PROPERTY _cuda_arch_queued_${severity} "${text}")
  endif()
endfunction()

# Queues the status block, or more of it.
function(_cuda_arch_say_status text)
  set_property(GLOBAL APPEND_STRING PROPERTY _cuda_arch_queued_status "${text}")
endfunction()

# The errors in the queue, as escaped texts.
function(_cuda_arch_queued_errors out)
  get_property(_cuda_arch_errors GLOBAL PROPERTY _cuda_arch_queued_error)
  set(${out} "${_cuda_arch_errors}" PARENT_SCOPE)
endfunction()

# Takes the errors out of the queue.
function(_cuda_arch_withdraw_errors)
  set_property(GLOBAL PROPERTY _cuda_arch_queued_error "")
endfunction()

# Prints the queue, and stops if it has errors. The report goes then, since it would describe a
# build that no longer configures.
function(_cuda_arch_tell)
  foreach(kind IN ITEMS warning status error)
    _cuda_arch_property(queued.${kind} GLOBAL PROPERTY _cuda_arch_queued_${kind})
    set_property(GLOBAL PROPERTY _cuda_arch_queued_${kind} "")
  endforeach()
  foreach(warning IN LISTS queued.warning)
    _cuda_arch_unescape(warning "${warning}")
    message(WARNING "${warning}")
  endforeach()
  if(NOT queued.status STREQUAL "" AND CMAKE_SCRIPT_MODE_FILE)
    string(REPLACE "\n" "\n  " status "${queued.status}")
    message(NOTICE "${status}") # stdout is for the answer
  elseif(NOT queued.status STREQUAL "")
    string(REPLACE "\n" "\n--   " status "${queued.status}")
    message(STATUS "${status}")
  endif()
  if(NOT queued.error STREQUAL "")
    if(NOT CMAKE_SCRIPT_MODE_FILE)
      file(REMOVE "${CMAKE_BINARY_DIR}/CudaArchSelect.json")
    endif()
    list(JOIN queued.error "\n" errors)
    _cuda_arch_unescape(errors "${errors}")
    message(FATAL_ERROR "${errors}\n")
  endif()
endfunction()

# Stops at a value, showing it and then the valid forms.
function(_cuda_arch_bad_value name value forms)
  _cuda_arch_shown(value "${value}")
  string(REPLACE "\n" "\n         " forms "${forms}")
  _cuda_arch_say(
    error bad-input "${name} is not understood." "Given    ${value}" "Valid    ${forms}"
  )
  _cuda_arch_tell()
endfunction()

# Stops at text past a size limit, before any work is spent on it.
function(_cuda_arch_limit name text bytes)
  string(LENGTH "${text}" size)
  if(size GREATER bytes)
    _cuda_arch_say(
      error bad-input "${name} is too long." "It has ${size} bytes; the limit is ${bytes}."
    )
    _cuda_arch_tell()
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
