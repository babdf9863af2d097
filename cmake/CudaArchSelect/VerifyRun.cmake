# cmake -Dchecks=<file> -P VerifyRun.cmake: runs the checks that Verify.cmake planned for a target.
cmake_minimum_required(VERSION 3.22...4.5)

# Whether cuda-arch's JSON report holds a failure that is not in `may_fail` or `may_be_partial`.
function(_cuda_arch_has_unexcused out report)
  foreach(list_name IN ITEMS may_fail may_be_partial)
    set(real_${list_name} "")
    foreach(path IN LISTS ${list_name})
      get_filename_component(path "${path}" REALPATH)
      list(APPEND real_${list_name} "${path}")
    endforeach()
  endforeach()
  set(${out} FALSE PARENT_SCOPE)
  string(JSON count LENGTH "${report}" files)
  math(EXPR last "${count} - 1")
  foreach(index RANGE 0 ${last} 1)
    string(JSON entry GET "${report}" files ${index})
    string(JSON path GET "${entry}" path)
    string(JSON ok GET "${entry}" verdicts 0 ok)
    string(JSON verdict GET "${entry}" verdicts 0 verdict)
    get_filename_component(path "${path}" REALPATH)
    if(
      NOT
        (
          ok
          OR path IN_LIST real_may_fail
          OR (path IN_LIST real_may_be_partial AND verdict STREQUAL "partial")
        )
    )
      set(${out} TRUE PARENT_SCOPE)
    endif()
  endforeach()
endfunction()

file(READ "${checks}" plan)
foreach(key IN ITEMS target tool on_failure)
  string(JSON ${key} GET "${plan}" ${key})
endforeach()
string(JSON count LENGTH "${plan}" checks)
if(count EQUAL 0)
  message(STATUS "CudaArchSelect: there is no GPU to verify ${target} for")
endif()

set(index 0)
while(index LESS count)
  foreach(
    key
    IN
    ITEMS gpu driver files may_fail may_be_partial
  )
    string(JSON ${key} GET "${plan}" checks ${index} ${key})
  endforeach()
  math(EXPR index "${index} + 1")
  # A library behind a condition may not be built; the others are where they were linked from,
  # whatever the RPATH says.
  list(GET files 0 built)
  set(folders "$ENV{LD_LIBRARY_PATH}")
  foreach(path IN LISTS files may_fail)
    if(EXISTS "${path}" AND path IN_LIST files)
      list(APPEND built "${path}")
    endif()
    if(path MATCHES "^(.*)/[^/]*\\.so[.0-9]*$")
      list(APPEND folders "${CMAKE_MATCH_1}")
    endif()
  endforeach()
  list(REMOVE_DUPLICATES built)
  list(REMOVE_DUPLICATES folders)
  list(REMOVE_ITEM folders "")
  list(JOIN folders ":" folders)
  set(ENV{LD_LIBRARY_PATH} "${folders}")
  set(
    command
    "${tool}"
    check
    ${built}
    --strict
    --gpu
    ${gpu}
  )
  if(driver)
    list(APPEND command --driver ${driver})
  endif()
  execute_process(
    COMMAND ${command}
    OUTPUT_VARIABLE text
    ERROR_VARIABLE text
    RESULT_VARIABLE failed
  )
  if(failed EQUAL 1 AND (may_fail OR may_be_partial))
    execute_process(COMMAND ${command} --json OUTPUT_VARIABLE report)
    _cuda_arch_has_unexcused(failed "${report}")
  endif()
  if(failed)
    set(severity FATAL_ERROR)
    if(on_failure STREQUAL "warn")
      set(severity WARNING)
    endif()
    set(
      headline
      "${target} holds or links code that a GPU of compute capability ${gpu} cannot load."
    )
    set(reason bad-input)
    if(text MATCHES " \\[([a-z-]+)]: ")
      set(reason ${CMAKE_MATCH_1})
    endif()
    if(NOT failed MATCHES "^(1|TRUE)$")
      set(headline "${target} could not be verified (${tool}: ${failed}).")
    endif()
    string(REGEX REPLACE "\nnone +[^\n]*" "" text "${text}")
    string(REPLACE "\n" "\n  " text "\n${text}")
    message(${severity} "CudaArchSelect [${reason}]: ${headline}${text}")
  endif()
endwhile()
