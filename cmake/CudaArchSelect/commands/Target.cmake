# cuda_arch_target: narrowing a target's list.

_cuda_arch_use(architectures/Parse choose/Narrow)

# Refuses a target for which nothing is left. `needs` are the arguments that narrowed it.
function(_cuda_arch_refuse_empty_target target needs supported decision)
  _cuda_arch_use(explain/Explain)
  _cuda_arch_describe_setup(setup "" ${decision}.toolkit ${decision}.machine)
  _cuda_arch_spell(entries "${${decision}.plan.codes}")
  _cuda_arch_explain_unbuildable(headline why "${supported}" ${decision}.toolkit)
  set(fixes "build for a GPU that the target supports, with a toolkit that has it, as in")
  string(APPEND fixes "\n      -DCUDA_ARCH_GPUS=<its capability>")
  list(
    APPEND fixes "add RESULT <var> to cuda_arch_target, and leave the target out when it is empty"
  )
  _cuda_arch_describe_fixes(fixes "${fixes}")
  set(facts "${setup}List     ${entries}\nTarget   ${target}, with ${needs}")
  _cuda_arch_say(
    error not-covered "A target can use nothing in this build." "${facts}" "${why}${fixes}"
  )
endfunction()

# Narrows a target under a decision, and gives its list or refuses. `parsed` is the prefix of the
# command's arguments.
function(_cuda_arch_narrow_target out target parsed id)
  _cuda_arch_load(decision ${id})
  set(needs "")
  set(minimum 0)
  if(DEFINED ${parsed}_MINIMUM)
    _cuda_arch_read_minimum(minimum "MINIMUM in cuda_arch_target" "${${parsed}_MINIMUM}")
    list(APPEND needs MINIMUM ${${parsed}_MINIMUM})
  endif()
  set(variant "")
  if(DEFINED ${parsed}_VARIANT)
    set(name "VARIANT in cuda_arch_target")
    _cuda_arch_keyword(variant "${name}" "${${parsed}_VARIANT}" "plain;family;specific")
  endif()
  set(supported "")
  if(DEFINED ${parsed}_SUPPORTS)
    set(name "SUPPORTS in cuda_arch_target")
    set(given "${${parsed}_SUPPORTS}")
    _cuda_arch_parse(supported "${name}" "${given}" "${decision.toolkit.architectures}")
    if(NOT supported MATCHES "^[0-9]")
      _cuda_arch_bad_value("${name}" "${given}" "architectures, such as 80 90a 100f")
    endif()
    list(APPEND needs SUPPORTS ${given})
  endif()

  _cuda_arch_plan_without_off(decision.plan decision)
  _cuda_arch_narrow(codes excused ${minimum} "${supported}" "${variant}" decision)
  _cuda_arch_spell(entries "${codes}")
  if(codes)
    set_property(TARGET ${target} PROPERTY CUDA_ARCHITECTURES "${entries}")
    set_property(TARGET ${target} PROPERTY _cuda_arch_own_list "${entries}")
    set_property(TARGET ${target} PROPERTY _cuda_arch_narrowed_in "${CMAKE_CURRENT_LIST_FILE}")
  elseif(NOT DEFINED ${parsed}_RESULT)
    list(JOIN needs " " needs)
    _cuda_arch_refuse_empty_target(${target} "${needs}" "${supported}" decision)
  endif()
  set_property(TARGET ${target} PROPERTY _cuda_arch_excused "${excused}")
  set(${out} "${entries}" PARENT_SCOPE)
endfunction()
