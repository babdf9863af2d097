# add_definitions takes any flag, and CMake does not show what it was given.

_cuda_arch_use(audit/read/Calls audit/read/Options)

# Sets the directory property _cuda_arch_unread where a call may have added
# flags that bear on loading. Directories under that inherit it.
function(_cuda_arch_note_definitions)
  define_property(DIRECTORY PROPERTY _cuda_arch_unread INHERITED BRIEF_DOCS - FULL_DOCS -)
  _cuda_arch_find_calls(calls add_definitions)
  foreach(call IN LISTS calls)
    _cuda_arch_call_fields(call "${call}")
    _cuda_arch_passed_text(passed "${call.text}" "${call}")
    set(text "${call.text}${passed}")
    _cuda_arch_expand_references(text "${text}" "${call.file}" "${call.directory}")
    _cuda_arch_flags_in_text(flags "${text}")
    list(FILTER flags EXCLUDE REGEX "^(unread|stray)=") # only those that are spelled out
    if(NOT flags STREQUAL "")
      _cuda_arch_running_directories(directories "${call}")
      foreach(directory IN LISTS directories)
        _cuda_arch_unescape(directory "${directory}")
        set_property(DIRECTORY "${directory}" PROPERTY _cuda_arch_unread definitions)
      endforeach()
    endif()
  endforeach()
endfunction()
