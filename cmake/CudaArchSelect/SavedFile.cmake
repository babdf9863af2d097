# Reading a machine file as people save it: any usual encoding, with a banner or a prompt around it,
# or with the output of several nodes one after another.

# A file's text, from UTF-8 or UTF-16.
function(_cuda_arch_file_text out file)
  file(READ "${file}" start LIMIT 2 HEX)
  if(start MATCHES "^(fffe|feff|..00|00..)$")
    # The JSON parser does the decoding, given every code unit as an escape.
    file(READ "${file}" units HEX)
    set(order "\\\\u\\2\\1")
    if(start MATCHES "^(feff|00..)$")
      set(order "\\\\u\\1\\2")
    endif()
    string(REGEX REPLACE "(..)(..)" "${order}" units "${units}")
    string(REPLACE "\\u0000" "?" units "${units}")
    string(JSON text ERROR_VARIABLE error GET "[\"${units}\"]" 0)
    if(error)
      _cuda_arch_refuse_file(bad-input "${file}" "It starts like UTF-16, but is not.")
    endif()
  else()
    file(READ "${file}" text)
  endif()
  string(ASCII 239 187 191 byte_order_mark)
  string(REPLACE "${byte_order_mark}" "" text "${text}")
  set(${out} "${text}" PARENT_SCOPE)
endfunction()

# The machines in a file, as a JSON array.
function(_cuda_arch_file_machines out file)
  if(IS_DIRECTORY "${file}")
    _cuda_arch_refuse_file(bad-input "${file}" "It is a folder; list the files in it.")
  endif()
  file(SIZE "${file}" bytes)
  if(bytes GREATER 262144)
    _cuda_arch_refuse_file(bad-input "${file}" "It has ${bytes} bytes; the limit is 262144.")
  elseif(bytes EQUAL 0)
    _cuda_arch_refuse_file(bad-input "${file}" "It is empty.")
  endif()
  _cuda_arch_file_text(text "${file}")

  # CMake's parser aborts at a depth of 1,000.
  string(REGEX REPLACE "[^[{]+" "" openings "${text}")
  string(LENGTH "${openings}" count)
  if(count GREATER 900)
    _cuda_arch_refuse_file(
      bad-input
      "${file}"
      "It has ${count} objects and arrays; the limit is 900."
    )
  endif()
  string(FIND "${text}" "{" first)
  string(FIND "${text}" "}" last REVERSE)
  string(FIND "${text}" "{" last_opening REVERSE)
  if(first EQUAL -1)
    _cuda_arch_refuse_file(bad-input "${file}" "It holds no JSON object.")
  elseif(last LESS last_opening)
    _cuda_arch_refuse_file(bad-input "${file}" "Its JSON is cut short.")
  endif()
  math(EXPR size "${last} + 1 - ${first}")
  string(SUBSTRING "${text}" ${first} ${size} text)
  string(REGEX REPLACE "}[ \t\r]*\n[ \t\r\n]*{" "},\n{" text "${text}")

  # The parser ignores whatever follows a complete value; within an array nothing can be lost.
  string(JSON count ERROR_VARIABLE error LENGTH "{\"all\":[${text}\n],\"end\":1}" all)
  string(JSON end ERROR_VARIABLE cut GET "{\"all\":[${text}\n],\"end\":1}" end)
  if(error OR cut)
    string(
      REGEX REPLACE "^.*(Line [0-9]+), Column [0-9]+[\n ]*([^\n]*).*$"
      "\\1: \\2"
      error
      "${error}"
    )
    _cuda_arch_refuse_file(bad-input "${file}" "Its JSON is broken or cut short. ${error}")
  endif()
  set(${out} "[${text}\n]" PARENT_SCOPE)
endfunction()

# The GPU records in a machine file. Editing the file configures again.
function(_cuda_arch_saved_gpus out file)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${file}")
  _cuda_arch_file_machines(machines "${file}")
  string(JSON count LENGTH "${machines}")
  set(gpus "")
  foreach(number RANGE 1 ${count} 1)
    math(EXPR index "${number} - 1")
    string(JSON machine GET "${machines}" ${index})
    _cuda_arch_member(schema "${machine}" schema)
    string(JSON type ERROR_VARIABLE missing TYPE "${machine}" gpus)
    if(schema MATCHES "^[0-9]+$" AND schema GREATER 1)
      _cuda_arch_refuse_file(
        bad-input
        "${file}"
        "Its schema is ${schema}, newer than 1: update CudaArchSelect."
      )
    elseif(NOT schema EQUAL 1)
      _cuda_arch_refuse_file(bad-input "${file}" "It lacks \"schema\": 1.")
    elseif(NOT type STREQUAL "ARRAY")
      _cuda_arch_refuse_file(bad-input "${file}" "It has no \"gpus\" array.")
    endif()
    _cuda_arch_machine_gpus(more "${machine}" gpus "${file}")
    if(NOT more)
      _cuda_arch_member(problem "${machine}" problem)
      _cuda_arch_refuse_file(no-gpu "${file}" "It lists no GPU. ${problem}")
    endif()
    list(APPEND gpus ${more})
  endforeach()
  set(${out} "${gpus}" PARENT_SCOPE)
endfunction()
