# Something that is wrong with a build, encoded as one element of a list. Its fields:
#
# severity   error or warning
# topic      a reason tag, with a qualifier after a colon where one tag has several messages
# gpu        the GPU or driver that it is about, or ""

# Appends a finding to the list named `out`.
function(_cuda_arch_add_finding out severity topic gpu)
  set(${out} ${${out}} "${severity} ${topic} ${gpu}" PARENT_SCOPE)
endfunction()

# The fields of a finding, and the `reason` tag of its topic.
function(_cuda_arch_finding_fields out finding)
  string(REGEX MATCH "^([^ ]+) ([^ ]+)( .*)$" finding "${finding}")
  string(SUBSTRING "${CMAKE_MATCH_3}" 1 -1 gpu)
  set(${out}.severity ${CMAKE_MATCH_1} PARENT_SCOPE)
  set(${out}.topic ${CMAKE_MATCH_2} PARENT_SCOPE)
  set(${out}.gpu "${gpu}" PARENT_SCOPE)
  string(REGEX REPLACE ":.*" "" reason ${CMAKE_MATCH_2})
  set(${out}.reason ${reason} PARENT_SCOPE)
endfunction()

# The findings without their GPUs, each once: those that share a message.
function(_cuda_arch_finding_kinds out findings)
  list(TRANSFORM findings REPLACE "^([^ ]+ [^ ]+ ).*$" "\\1")
  list(REMOVE_DUPLICATES findings)
  set(${out} "${findings}" PARENT_SCOPE)
endfunction()

# The GPUs of the findings with a severity, and a topic that matches a pattern.
function(_cuda_arch_finding_gpus out findings severity pattern)
  list(FILTER findings INCLUDE REGEX "^${severity} ${pattern} .")
  list(TRANSFORM findings REPLACE "^[^ ]+ [^ ]+ (.*)$" "\\1")
  set(${out} "${findings}" PARENT_SCOPE)
endfunction()

# The reason tags of some findings, each once.
function(_cuda_arch_reasons out findings)
  list(TRANSFORM findings REPLACE "^[^ ]+ ([^ :]+).*$" "\\1")
  list(REMOVE_DUPLICATES findings)
  set(${out} "${findings}" PARENT_SCOPE)
endfunction()
