# The stages in order: gather, choose, judge, report.
#
# They share their results through variables named request_*, toolkit_*, machine_* and plan_*, which
# each stage's file lists. A *decision* is one such set, kept under an id for the commands and the
# audit. Equal requests share a decision, so it is made and reported once.

set_property(
  GLOBAL
  PROPERTY
    _cuda_arch_inputs
      request_policy
      request_gpus
      request_variant
      request_ptx
      request_check
      request_cuda
      request_version
      request_minimum
      request_floor
      request_codes
      request_source
      request_asker
      request_arm
      request_cross
      request_package
      toolkit_version
      toolkit_targets
      toolkit_compiler
      toolkit_clang
      toolkit_legacy
)
set_property(
  GLOBAL
  PROPERTY
    _cuda_arch_results
      machine_gpus
      machine_driver
      machine_hidden
      machine_status
      machine_problem
      machine_library
      plan_policy
      plan_codes
      plan_unbuildable
      plan_below
      plan_findings
)

# Sets a decision's variables in the caller's scope.
function(_cuda_arch_load decision)
  _cuda_arch_property(inputs GLOBAL PROPERTY _cuda_arch_inputs)
  _cuda_arch_property(results GLOBAL PROPERTY _cuda_arch_results)
  foreach(name IN LISTS inputs results)
    get_property(_cuda_arch_saved GLOBAL PROPERTY _cuda_arch_${decision}_${name})
    set(${name} "${_cuda_arch_saved}" PARENT_SCOPE)
  endforeach()
endfunction()

# Makes a decision and gives its id, or stops. `applied` is false where it only serves the audit.
function(_cuda_arch_decide out applied)
  _cuda_arch_gather_toolkit()
  _cuda_arch_gather_lists(typed_list project_list)
  if(NOT applied)
    set(project_list "")
  endif()
  _cuda_arch_gather_request("${typed_list}" "${project_list}")
  _cuda_arch_gather_minimum()
  _cuda_arch_gather_driver()
  _cuda_arch_gather_platform()

  _cuda_arch_property(inputs GLOBAL PROPERTY _cuda_arch_inputs)
  set(values "")
  foreach(name IN LISTS inputs)
    string(APPEND values "${${name}}\n")
  endforeach()
  string(MD5 decision "${values}")
  set(${out} ${decision} PARENT_SCOPE)
  _cuda_arch_property(earlier GLOBAL PROPERTY _cuda_arch_decisions)
  if(decision IN_LIST earlier)
    return()
  endif()

  _cuda_arch_gather_machine()

  # The report and the memo are about the first decision of a configure.
  set(key "")
  set(status "")
  if(NOT earlier AND NOT CMAKE_SCRIPT_MODE_FILE)
    _cuda_arch_memo_key(key ${decision} ${applied})
    _cuda_arch_recall(${key})
  endif()
  if(status STREQUAL "")
    _cuda_arch_need_judging()
    _cuda_arch_choose()
    _cuda_arch_judge(plan_findings)
    _cuda_arch_report_findings()
    _cuda_arch_status_block(status ${applied})
    if(NOT key STREQUAL "")
      _cuda_arch_json_report(report)
      _cuda_arch_write("${CMAKE_BINARY_DIR}/CudaArchSelect.json" "${report}\n")
      _cuda_arch_remember(${key})
    endif()
  endif()
  if(CMAKE_SCRIPT_MODE_FILE)
    string(REPLACE "\n" "\n  " status "${status}")
    message(NOTICE "${status}") # stdout is for the answer
  else()
    string(REPLACE "\n" "\n--   " status "${status}")
    message(STATUS "${status}")
  endif()

  _cuda_arch_property(results GLOBAL PROPERTY _cuda_arch_results)
  foreach(name IN LISTS inputs results)
    set_property(GLOBAL PROPERTY _cuda_arch_${decision}_${name} "${${name}}")
  endforeach()
  set_property(GLOBAL APPEND PROPERTY _cuda_arch_decisions ${decision})
endfunction()

# The decision in force here. Where CUDA is not enabled, one is made now.
function(_cuda_arch_current out)
  set(decision "${_cuda_arch_decision}")
  if(decision STREQUAL "")
    _cuda_arch_decide(decision TRUE)
  endif()
  set(${out} ${decision} PARENT_SCOPE)
endfunction()
