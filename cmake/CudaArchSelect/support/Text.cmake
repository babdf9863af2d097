# Keeping foreign text as text.

# Makes text safe to hold as one element of a list, or one field of a record.
function(_cuda_arch_escape out text)
  if(text MATCHES "[][%;\\|]")
    string(REPLACE "%" "%25" text "${text}")
    string(REPLACE ";" "%3B" text "${text}")
    string(REPLACE "[" "%5B" text "${text}")
    string(REPLACE "\\" "%5C" text "${text}")
    string(REPLACE "]" "%5D" text "${text}")
    string(REPLACE "|" "%7C" text "${text}")
  endif()
  set(${out} "${text}" PARENT_SCOPE)
endfunction()

# Undoes _cuda_arch_escape.
function(_cuda_arch_unescape out text)
  if(text MATCHES "%")
    string(REPLACE "%3B" ";" text "${text}")
    string(REPLACE "%5B" "[" text "${text}")
    string(REPLACE "%5C" "\\" text "${text}")
    string(REPLACE "%5D" "]" text "${text}")
    string(REPLACE "%7C" "|" text "${text}")
    string(REPLACE "%25" "%" text "${text}")
  endif()
  set(${out} "${text}" PARENT_SCOPE)
endfunction()

# Splits text at semicolons into escaped elements. CMake alone would not split within brackets.
function(_cuda_arch_escape_each out text)
  _cuda_arch_escape(text "${text}")
  string(REPLACE "%3B" ";" text "${text}")
  set(${out} "${text}" PARENT_SCOPE)
endfunction()

# Makes text harmless on a terminal: each control character becomes a question mark.
function(_cuda_arch_printable out text)
  string(ASCII 1 45 31 127 controls) # a range, and DEL
  string(REGEX REPLACE "[${controls}]" "?" text "${text}")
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
  _cuda_arch_printable(text "${text}")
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
  set(text "${items}")
  if(count GREATER 1)
    list(POP_BACK items last)
    list(JOIN items ", " text)
    string(APPEND text " and ${last}")
  endif()
  set(${out} "${text}" PARENT_SCOPE)
endfunction()
