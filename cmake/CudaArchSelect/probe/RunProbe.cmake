# Running a built probe, and reading its answer.

# A machine file that only says what went wrong. `cause` may be "".
function(_cuda_arch_failed_probe out status cause problem)
  _cuda_arch_shown(problem "${problem}")
  _cuda_arch_json_string(problem "${problem}")
  set(members "\"schema\": 1, \"status\": \"${status}\", \"problem\": ${problem}")
  if(NOT cause STREQUAL "")
    string(APPEND members ", \"cause\": \"${cause}\"")
  endif()
  set(${out} "{${members}, \"gpus\": []}" PARENT_SCOPE)
endfunction()

# Whether some output is one machine file as the probe writes it, and nothing else.
function(_cuda_arch_is_machine_file out printed)
  set(count 0)
  if(printed MATCHES "^{\"schema\": 1, \"status\": .*]}$")
    string(JSON count ERROR_VARIABLE ignored LENGTH "[${printed}]")
  endif()
  string(COMPARE EQUAL "${count}" 1 is_one)
  set(${out} ${is_one} PARENT_SCOPE)
endfunction()

# Runs the built probe. Whatever the driver does to it, the result is a well-formed machine file.
# `out_suspect` says that the fault may as well be the program's own.
function(_cuda_arch_run_probe out out_suspect program)
  set(seconds 20)
  execute_process(
    COMMAND "${program}" OUTPUT_VARIABLE printed ERROR_QUIET RESULT_VARIABLE result
    TIMEOUT ${seconds} OUTPUT_STRIP_TRAILING_WHITESPACE ENCODING UTF8
  )
  # NVML's stub prints a banner; that is no fault where no driver was found behind it.
  if(printed MATCHES "({\"schema\": 1, \"status\": \"(stub|no-driver)\".*)")
    set(printed "${CMAKE_MATCH_1}")
  endif()
  _cuda_arch_is_machine_file(usable "${printed}")

  set(${out_suspect} TRUE PARENT_SCOPE)
  if(result MATCHES "timeout")
    _cuda_arch_failed_probe(printed broken "" "the driver did not answer within ${seconds} seconds")
    set(${out_suspect} FALSE PARENT_SCOPE)
  elseif(NOT result EQUAL 0)
    _cuda_arch_failed_probe(printed broken "" "the probe died while asking the driver (${result})")
  elseif(NOT usable)
    string(REGEX REPLACE "{\"schema\": 1, .*]}" "" noise "${printed}")
    _cuda_arch_failed_probe(printed broken "" "the probe's output was garbled: ${noise}")
  else()
    set(${out_suspect} FALSE PARENT_SCOPE)
  endif()
  set(${out} "${printed}" PARENT_SCOPE)
endfunction()
