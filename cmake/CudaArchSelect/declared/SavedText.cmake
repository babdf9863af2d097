# Finding the machines in a file as people save it: with banners, prompts and log lines around them,
# and a label from srun or pdsh on each line. detect/cuda-arch/paste/saved.cpp does the same.

_cuda_arch_use(support/Text declared/MachineFile)

# A file's text. Of UTF-16, only the ASCII in it is sure to be kept.
function(_cuda_arch_file_text out file)
  if(IS_DIRECTORY "${file}")
    _cuda_arch_bad_file("${file}" "It is a folder; list the files in it.")
  endif()
  file(SIZE "${file}" bytes)
  if(bytes GREATER 4194304)
    _cuda_arch_bad_file("${file}" "It has ${bytes} bytes; the limit is 4 MiB.")
  elseif(bytes EQUAL 0)
    _cuda_arch_bad_file("${file}" "It is empty.")
  endif()
  file(READ "${file}" text)
  string(REGEX MATCH "^.+" visible "${text}") # a pattern stops at a NUL
  if(NOT visible STREQUAL text)
    # Jobs that append at once leave NULs over each other's text, and a machine would be lost.
    # UTF-16 never has three in a row, nor a word without any.
    file(READ "${file}" digits HEX)
    string(FIND "${text}" gpus word)
    if(word GREATER -1 OR digits MATCHES "000000")
      _cuda_arch_bad_file("${file}" "It mixes encodings or has NUL bytes. Save it as UTF-8.")
    endif()
    file(STRINGS "${file}" text ENCODING UTF-8 NEWLINE_CONSUME) # the pieces between the NULs
    string(REPLACE "\\;;" "\r" text "${text}") # its own semicolons, where no CR is left
    string(REPLACE ";" "" text "${text}")
    string(REPLACE "\r" ";" text "${text}")
  endif()
  string(ASCII 239 187 191 byte_order_mark)
  string(ASCII 194 160 no_break_space)
  string(REPLACE "${byte_order_mark}" "" text "${text}")
  string(REPLACE "${no_break_space}" " " text "${text}")
  string(REPLACE "\r\n" "\n" text "${text}")
  string(REPLACE "\r" "\n" text "${text}")
  set(${out} "${text}" PARENT_SCOPE)
endfunction()

# Escaped text without its lines' labels, and with each label's lines together: nodes print at the
# same time. A label is one that stands before a machine somewhere. Lines with another, such as
# srun's own, go first; those without any stay with the last.
function(_cuda_arch_sort_by_label out text)
  set(${out} "${text}" PARENT_SCOPE)
  set(label_pattern " *([A-Za-z0-9_.-]+): ?")
  string(REPLACE "\n" "\n\n" lines "\n${text}") # one to end a match, and one to start the next
  string(REGEX MATCHALL "\n${label_pattern} *{ *[\"\n]" labels "${lines}")
  if(labels STREQUAL "")
    return()
  endif()
  list(TRANSFORM labels REPLACE "^\n${label_pattern}.*$" "\\1")
  list(PREPEND labels ":") # for the lines before the first label
  list(REMOVE_DUPLICATES labels)
  foreach(label IN LISTS labels)
    set(known.${label} TRUE)
  endforeach()

  # Properties grow in place, where a variable is copied each time.
  set(label ":")
  string(REPLACE "\n" ";" lines "${text}")
  foreach(line IN LISTS lines)
    if(line MATCHES "^${label_pattern}(.*)$")
      if(NOT known.${CMAKE_MATCH_1})
        set_property(GLOBAL APPEND_STRING PROPERTY _cuda_arch_lines_: "${line}\n")
        continue()
      endif()
      set(label "${CMAKE_MATCH_1}")
      set(line "${CMAKE_MATCH_2}")
    endif()
    set_property(GLOBAL APPEND_STRING PROPERTY _cuda_arch_lines_${label} "${line}\n")
  endforeach()
  foreach(label IN LISTS labels)
    get_property(lines GLOBAL PROPERTY _cuda_arch_lines_${label})
    set_property(GLOBAL PROPERTY _cuda_arch_lines_${label})
    set_property(GLOBAL APPEND_STRING PROPERTY _cuda_arch_lines "${lines}")
  endforeach()
  get_property(text GLOBAL PROPERTY _cuda_arch_lines)
  set_property(GLOBAL PROPERTY _cuda_arch_lines)
  set(${out} "${text}" PARENT_SCOPE)
endfunction()

# The JSON objects in escaped text, as a list, and the text around them. A brace in a banner is not
# followed by a key or a comment.
function(_cuda_arch_split_objects out out_rest text file)
  string(REGEX MATCHALL "[{}][^{}]*" pieces "}${text}")
  set(depth 0)
  set(quote "") # a quotation mark while a string is open
  foreach(piece IN LISTS pieces)
    if(depth EQUAL 0 AND NOT piece MATCHES "^{[ \t\n]*(\"|/[/*])")
      set_property(GLOBAL APPEND_STRING PROPERTY _cuda_arch_around "${piece}")
      continue()
    elseif(NOT quote AND piece MATCHES "^{") # a brace in a string does not count
      math(EXPR depth "${depth} + 1")
    elseif(NOT quote AND depth GREATER 1)
      math(EXPR depth "${depth} - 1")
    elseif(NOT quote)
      set(depth 0)
      set_property(GLOBAL APPEND_STRING PROPERTY _cuda_arch_objects "};")
      set_property(GLOBAL APPEND_STRING PROPERTY _cuda_arch_around "${piece}")
      continue()
    endif()
    set_property(GLOBAL APPEND_STRING PROPERTY _cuda_arch_objects "${piece}")
    string(REGEX REPLACE "%5C%5C|%5C\"" "" piece "${quote}${piece}")
    string(REGEX REPLACE "\"[^\"]*\"|[^\"]+" "" quote "${piece}")
  endforeach()
  get_property(objects GLOBAL PROPERTY _cuda_arch_objects)
  get_property(rest GLOBAL PROPERTY _cuda_arch_around)
  set_property(GLOBAL PROPERTY _cuda_arch_objects)
  set_property(GLOBAL PROPERTY _cuda_arch_around)
  if(depth GREATER 0 OR rest MATCHES "{[ \t\n]*$")
    _cuda_arch_bad_file("${file}" "Its JSON is cut short.")
  endif()
  set(${out} "${objects}" PARENT_SCOPE)
  set(${out_rest} "${rest}" PARENT_SCOPE)
endfunction()

# The machines in a file, each as escaped JSON, and the escaped text around them. An object without
# any of a machine's keys is taken for a line of a log.
function(_cuda_arch_file_machines out out_rest file)
  _cuda_arch_file_text(text "${file}")
  _cuda_arch_escape(text "${text}")
  _cuda_arch_sort_by_label(text "${text}")
  _cuda_arch_split_objects(machines rest "${text}" "${file}")
  set(keys "\"(schema|driver|gpus|gpus%5C|capability|Capability)\"|\"(GPU[sS]|Gpus)\" *: *%5B")
  list(FILTER machines INCLUDE REGEX "${keys}")
  if(rest MATCHES "\"(schema|capability)\"[ \t\n]*:|gpus(\"|%5C\"|'|”)? *: *%5B[ \t\n]*[{}]")
    _cuda_arch_bad_file("${file}" "Its JSON is broken: a part of a machine stands by itself.")
  elseif(machines STREQUAL "")
    _cuda_arch_pasted_file("${file}" "It holds no JSON object that describes a machine.")
  endif()
  set(${out} "${machines}" PARENT_SCOPE)
  set(${out_rest} "${rest}" PARENT_SCOPE)
endfunction()
