# Reading the public commands' arguments.

# Refuses what cmake_parse_arguments left over, with the prefix `arg`.
function(_cuda_arch_check_arguments command usage)
  if(DEFINED arg_UNPARSED_ARGUMENTS OR DEFINED arg_KEYWORDS_MISSING_VALUES)
    list(APPEND arg_UNPARSED_ARGUMENTS ${arg_KEYWORDS_MISSING_VALUES})
    list(JOIN arg_UNPARSED_ARGUMENTS " " given)
    if(DEFINED arg_KEYWORDS_MISSING_VALUES)
      string(APPEND given " (without a value)")
    endif()
    _cuda_arch_bad_value("An argument of ${command}" "${given}" "${command}(${usage})")
  endif()
endfunction()

# The name of a target that this project builds, given it or an alias.
function(_cuda_arch_check_target out command target)
  set(type "")
  if(TARGET "${target}")
    get_target_property(real "${target}" ALIASED_TARGET)
    get_target_property(imported "${target}" IMPORTED)
    get_target_property(type "${target}" TYPE)
    get_target_property(sources "${target}" SOURCES)
  endif()
  if(type MATCHES "^$|INTERFACE|UTILITY" OR imported)
    _cuda_arch_bad_value(
      "The target of ${command}"
      "${target}"
      "an executable or a library that this project compiles"
    )
  elseif(CUDA_NVCC_EXECUTABLE AND sources MATCHES "_generated_" AND NOT command MATCHES "verify")
    _cuda_arch_refuse(
      bad-input
      "${command} cannot change a FindCUDA target."
      "Target   ${target}"
      "To fix: get flags from cuda_arch_format(flags nvcc), and pass them as its OPTIONS."
    )
  elseif(real)
    set(target "${real}")
  endif()
  set(${out} "${target}" PARENT_SCOPE)
endfunction()

# Replaces the plan by a list that was given to cuda_arch_format.
function(_cuda_arch_plan_for_list text)
  _cuda_arch_parse(plan_codes "The list in cuda_arch_format" "${text}")
  set(plan_policy list)
  set(plan_findings "")
  if(plan_codes STREQUAL "OFF")
    set(plan_policy off)
    set(plan_codes "")
  elseif(plan_codes STREQUAL "native")
    set(request_policy native)
    set(request_codes "")
    _cuda_arch_choose()
    _cuda_arch_judge(plan_findings)
    _cuda_arch_report_findings()
  endif()
  foreach(name IN ITEMS policy codes findings)
    set(plan_${name} "${plan_${name}}" PARENT_SCOPE)
  endforeach()
endfunction()
