# A plan's findings as messages.

_cuda_arch_use(explain/Explain decision/Fixes)

# The text for the findings of one severity and topic.
function(_cuda_arch_plan_message out severity topic decision)
  set(plan ${decision}.plan)
  _cuda_arch_finding_gpus(gpus "${${plan}.findings}" ${severity} ${topic})
  set(codes "${${plan}.codes}")
  set(code_lines "")
  if(${decision}.request.codes AND topic MATCHES "^unsupported-arch|:list")
    set(codes "${${decision}.request.codes}")
  endif()
  if(${plan}.policy STREQUAL "list" OR topic MATCHES "^(not-covered|ptx-too-new)")
    _cuda_arch_spell(entries "${codes}")
    _cuda_arch_shown(entries "${entries}")
    _cuda_arch_describe_source(source ${decision}.request ${decision}.machine)
    _cuda_arch_describe_codes(words "${codes}")
    set(code_lines "List     ${entries} (${source})\nCode     ${words}\n")
  endif()
  _cuda_arch_explain(text ${topic} "${gpus}" "${codes}" "${code_lines}" ${decision})

  if(severity STREQUAL "warning" AND NOT gpus)
    _cuda_arch_spell(entries "${${plan}.codes}")
    string(APPEND text "The build goes on with ${entries}.\n")
  elseif(
    severity STREQUAL "warning" AND NOT topic MATCHES ":" AND NOT ${decision}.request.rewritten
  )
    string(APPEND text "The build goes on, but will not run there.\n")
  endif()
  if(severity STREQUAL "error" OR NOT topic MATCHES "^unsupported-arch|:list")
    _cuda_arch_fixes(fixes ${severity} ${topic} ${decision})
    _cuda_arch_describe_fixes(fixes "${fixes}")
    string(APPEND text "${fixes}")
  endif()
  set(${out} "${text}" PARENT_SCOPE)
endfunction()

# Queues the messages for a decision's findings. Equal findings share one.
function(_cuda_arch_say_findings decision)
  _cuda_arch_finding_kinds(kinds "${${decision}.plan.findings}")
  foreach(kind IN LISTS kinds)
    _cuda_arch_finding_fields(kind "${kind}")
    _cuda_arch_plan_message(text ${kind.severity} ${kind.topic} ${decision})
    _cuda_arch_say(${kind.severity} ${kind.reason} "${text}")
  endforeach()
endfunction()
