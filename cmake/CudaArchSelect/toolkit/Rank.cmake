# How well a toolkit suits a request and a machine.

# The highest score that a toolkit could have on a machine, which takes no decision to tell.
function(_cuda_arch_ceiling out toolkit machine)
  set(reaches 1)
  set(own 1)
  set(jit 1)
  _cuda_arch_level_needed(needed ${${toolkit}.version})
  _cuda_arch_distinct(gpus "${${machine}.gpus}")
  if(NOT gpus)
    set(gpus "${${machine}.driver}")
  endif()
  foreach(gpu IN LISTS gpus)
    _cuda_arch_gpu_fields(gpu "${gpu}")
    _cuda_arch_known_level(level "${gpu.cuda}" ${toolkit})
    _cuda_arch_can_jit(can_jit "${level}" ${toolkit})
    if(gpu.cc)
      _cuda_arch_builds_as(cc ${gpu.cc})
      if(NOT cc IN_LIST ${toolkit}.architectures)
        set(own 0)
      endif()
      if(level AND level VERSION_LESS needed)
        set(reaches 0)
      endif()
    endif()
    if(NOT can_jit)
      set(jit 0)
    endif()
  endforeach()
  set(${out} 1${reaches}1${own}${jit} PARENT_SCOPE)
endfunction()

# A score of five digits, each 0 or 1, the weightiest first:
#
#   the configure would succeed
#   the drivers run the build, and it reaches every GPU
#   there is a host compiler for it, as `has_host` says
#   it has each GPU's own SASS, and all of a list
#   the drivers can compile its PTX
#
# `ceiling` is from _cuda_arch_ceiling.
function(_cuda_arch_score out request toolkit machine has_host ceiling)
  _cuda_arch_choose(plan ${request} ${toolkit} ${machine})
  _cuda_arch_judge(findings ${request} ${toolkit} ${machine} plan)
  string(REGEX MATCHALL "." digits ${ceiling})
  list(POP_FRONT digits succeeds reaches host own jit)
  if(NOT has_host)
    set(succeeds 0)
    set(host 0)
  endif()
  if(plan.unbuildable)
    set(own 0)
  endif()
  foreach(finding IN LISTS findings)
    _cuda_arch_finding_fields(finding "${finding}")
    if(finding.severity STREQUAL "error")
      set(succeeds 0)
      set(reaches 0)
    elseif(finding.gpu AND NOT finding.topic STREQUAL "gpu-too-new:served")
      set(reaches 0)
    endif()
  endforeach()

  set(${out} ${succeeds}${reaches}${host}${own}${jit} PARENT_SCOPE)
endfunction()

# What a score lacks beside a better one, in words; "" if they are equal.
function(_cuda_arch_shortfall out score better)
  set(${out} "" PARENT_SCOPE)
  set(patterns "^.1" "^..1" "^1" "^...1" "^....1")
  set(unfit "does not suit the GPUs, driver or list")
  set(texts "${unfit}" "accepts no host compiler here" "${unfit}" "lacks code that is wanted")
  list(APPEND texts "writes PTX that the driver cannot compile")
  foreach(pattern text IN ZIP_LISTS patterns texts)
    if(better MATCHES "${pattern}" AND NOT score MATCHES "${pattern}")
      set(${out} "${text}" PARENT_SCOPE)
      return()
    endif()
  endforeach()
endfunction()
