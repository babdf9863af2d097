# Writing JSON, and files that change only when their text does.

# Text as a JSON string; "" gives null.
function(_cuda_arch_json_string out text)
  if(text STREQUAL "")
    set(${out} null PARENT_SCOPE)
    return()
  endif()
  string(REPLACE "\\" "\\\\" text "${text}")
  string(REPLACE "\"" "\\\"" text "${text}")
  string(REPLACE "\n" "\\n" text "${text}")
  _cuda_arch_escape(text "${text}") # for the control characters
  _cuda_arch_unescape(text "${text}")
  set(${out} "\"${text}\"" PARENT_SCOPE)
endfunction()

# A list of escaped texts as a JSON array.
function(_cuda_arch_json_array out items)
  set(text "")
  set(separator "")
  foreach(item IN LISTS items)
    _cuda_arch_unescape(item "${item}")
    _cuda_arch_json_string(item "${item}")
    string(APPEND text "${separator}${item}")
    set(separator ", ")
  endforeach()
  set(${out} "[${text}]" PARENT_SCOPE)
endfunction()

# Replaces a file in one step, and only if its text differs, so that nothing is rebuilt for it.
function(_cuda_arch_write file text)
  if(EXISTS "${file}")
    file(READ "${file}" old)
    if(old STREQUAL text)
      return()
    endif()
  endif()
  file(WRITE "${file}.new" "${text}")
  file(RENAME "${file}.new" "${file}")
endfunction()
