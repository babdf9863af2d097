# Remembering the last plan in the build folder, which saves a re-configure a third of its time.
#
# Only the pure stages are skipped, and only if all that they read is the same: the request, the
# toolkit, the machine, and the module's own files. A plan with findings is never remembered.

# The fingerprint of the pure stages' input.
function(_cuda_arch_memo_key out decision applied)
  set(text "${decision} ${applied} ${machine_status} ${machine_problem} ${machine_library}")
  string(APPEND text " ${machine_gpus} ${machine_hidden} ${machine_driver}")
  foreach(
    name
    IN
    ITEMS Choose Code Describe Format Gpu Json JsonReport Judge Notes Report Table Text
  )
    file(MD5 "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/${name}.cmake" hash)
    string(APPEND text ${hash})
  endforeach()
  _cuda_arch_fact(table)
  string(MD5 key "${text}${table}")
  set(${out} ${key} PARENT_SCOPE)
endfunction()

# Sets the plan_ variables and `status` from the memo, or `status` to "" if it does not apply.
function(_cuda_arch_recall key)
  set(memo "${CMAKE_BINARY_DIR}/CMakeFiles/CudaArchSelect/plan.txt")
  set(report "${CMAKE_BINARY_DIR}/CudaArchSelect.json")
  set(status "" PARENT_SCOPE)
  if(EXISTS "${memo}" AND EXISTS "${report}")
    file(READ "${memo}" text)
    file(MD5 "${report}" hash)
    if(text MATCHES "^${key} ${hash}\n([a-z]+) ([^\n]*)\n(.+)$")
      set(plan_policy "${CMAKE_MATCH_1}" PARENT_SCOPE)
      set(plan_codes "${CMAKE_MATCH_2}" PARENT_SCOPE)
      set(status "${CMAKE_MATCH_3}" PARENT_SCOPE)
      foreach(name IN ITEMS unbuildable below findings)
        set(plan_${name} "" PARENT_SCOPE)
      endforeach()
    endif()
  endif()
endfunction()

# Writes the memo for the plan, its `status` and the report just written.
function(_cuda_arch_remember key)
  if(NOT plan_findings)
    file(MD5 "${CMAKE_BINARY_DIR}/CudaArchSelect.json" hash)
    _cuda_arch_write(
      "${CMAKE_BINARY_DIR}/CMakeFiles/CudaArchSelect/plan.txt"
      "${key} ${hash}\n${plan_policy} ${plan_codes}\n${status}"
    )
  endif()
endfunction()
