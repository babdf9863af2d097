# cuda_arch_target: applying Narrow.cmake to a target. The arg_ variables are the command's.

# Stops because nothing is left for a target.
function(_cuda_arch_refuse_empty_target target)
  _cuda_arch_describe_setting(setting "")
  _cuda_arch_spell(entries "${plan_codes}")
  set(needs "")
  foreach(keyword IN ITEMS MINIMUM SUPPORTS)
    if(DEFINED arg_${keyword})
      string(JOIN " " needs ${needs} ${keyword} ${arg_${keyword}})
    endif()
  endforeach()
  _cuda_arch_need(Explain)
  _cuda_arch_unbuildable(unbuildable "${supported}")
  set(why "")
  if(unbuildable)
    _cuda_arch_explain_unbuildable("${unbuildable}")
  endif()
  _cuda_arch_refuse(
    not-covered
    "A target can use nothing in this build."
    "${setting}List     ${entries}"
    "Target   ${target}, with ${needs}"
    "${why}To fix, do one of these:"
    "  - build for a GPU that the target supports, with a toolkit that has it, as in"
    "      -DCUDA_ARCH_GPUS=<its capability>"
    "  - add RESULT <var> to cuda_arch_target, and leave the target out when it is empty"
  )
endfunction()

# Narrows a target, and gives its list.
function(_cuda_arch_narrow_target out target)
  _cuda_arch_read_minimum(minimum "MINIMUM in cuda_arch_target" "${arg_MINIMUM}")
  set(variant "")
  if(DEFINED arg_VARIANT)
    _cuda_arch_keyword(
      variant
      "VARIANT in cuda_arch_target"
      "${arg_VARIANT}"
      "plain;family;specific"
    )
  endif()
  set(supported "")
  if(DEFINED arg_SUPPORTS)
    _cuda_arch_parse(supported "SUPPORTS in cuda_arch_target" "${arg_SUPPORTS}")
    if(NOT supported MATCHES "^[0-9]")
      _cuda_arch_bad_value(
        "SUPPORTS in cuda_arch_target"
        "${arg_SUPPORTS}"
        "architectures, such as 80 90a 100f"
      )
    endif()
  endif()
  if(plan_policy STREQUAL "off") # the target still needs a list to be narrowed from
    set(request_codes "")
    _cuda_arch_choose()
  endif()

  _cuda_arch_narrow(codes excused ${minimum} "${supported}" "${variant}")
  _cuda_arch_spell(entries "${codes}")
  if(codes)
    set_property(TARGET ${target} PROPERTY CUDA_ARCHITECTURES "${entries}")
  elseif(NOT DEFINED arg_RESULT)
    _cuda_arch_refuse_empty_target(${target})
  endif()
  set_property(TARGET ${target} PROPERTY _cuda_arch_excused "${excused}")
  set(${out} "${entries}" PARENT_SCOPE)
endfunction()
