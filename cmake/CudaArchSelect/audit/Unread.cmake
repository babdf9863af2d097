# What is said of code whose flags cannot all be read. It is never passed: it is "not checked", with
# a warning where the flags that can be read leave a GPU out.

_cuda_arch_use(audit/JudgeTarget)

# Why a group cannot be checked, as a sentence in which <> stands for its targets.
function(_cuda_arch_why_unread out unread)
  set(why.list "the list of <> is known only when the build is generated or run")
  set(why.expression "the flags of <> are behind a generator expression")
  set(why.source "the sources of <> are behind a generator expression")
  set(why.options-file "the flags of <> are in an options file")
  set(why.shell "the shell or the build tool fills in flags of <>")
  set(why.brackets "the options of <> hold a lone bracket or backslash")
  set(why.imported "a library that was imported in a subdirectory may give flags to <>")
  set(why.definitions "add_definitions may give flags to <>")
  set(why.rule "the project has its own rule for the commands of <>")
  set(why.launcher "a launcher may give flags to <>")
  set(why.script "FindCUDA's script for an object of <> was not found")
  set(why.linked "separable code that <> links was not checked")
  set(${out} "${why.${unread}}" PARENT_SCOPE)
endfunction()

# The `findings` and `codes` of a group by the flags that can be read. What other flags could mend
# becomes a not-checked warning.
function(_cuda_arch_judge_visible out group decision)
  _cuda_arch_settings_fields(settings "${${group}.settings}")
  if("brackets" IN_LIST settings.unread)
    set(settings.flags "")
  endif()
  _cuda_arch_compile_settings(
    visible "${settings.entries}" "${settings.flags}" ${settings.output} ""
  )
  _cuda_arch_judge_settings(
    judged "${visible}" "${${group}.linked}" "${${group}.excused}" ${decision}
  )
  set(findings "")
  foreach(finding IN LISTS judged.findings)
    _cuda_arch_finding_fields(finding "${finding}")
    if(finding.topic MATCHES "^driver-too-old|:tile$" AND NOT ${group}.why)
      list(APPEND findings "${finding}")
    elseif(finding.topic STREQUAL "unsupported-arch" AND ${group}.kind MATCHES "command|external")
      # It may never be built, or with another toolkit.
      _cuda_arch_add_finding(findings warning unsupported-arch "")
    elseif(finding.topic STREQUAL "unsupported-arch")
      list(APPEND findings "${finding}")
    elseif(judged.basis STREQUAL "given" AND NOT finding.topic MATCHES ":(flags|unlinked)$")
      _cuda_arch_add_finding(findings warning not-checked "${finding.gpu}")
    endif()
  endforeach()
  set(${out}.findings "${findings}" PARENT_SCOPE)
  set(${out}.codes "${judged.codes}" PARENT_SCOPE)
endfunction()
