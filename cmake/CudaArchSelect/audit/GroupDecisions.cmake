# The decisions that groups are held to. FindCUDA never fires the hook, and the hook can be lost, so
# one may have to be made now.

_cuda_arch_use(support/Messages support/Scope model/Decision pipeline/Decide)
_cuda_arch_use(audit/Groups audit/JudgeGroups)

# Gives a decision to each group whose directory has none, and adds to an outcome the warning that a
# list was not applied.
function(_cuda_arch_decide_for_groups out keys)
  set(said.warnings "${${out}.warnings}")
  set(unapplied "")
  foreach(key IN LISTS keys)
    _cuda_arch_load_group(group ${key})
    _cuda_arch_saved_ids(ids)
    if(group.id)
      continue()
    elseif(group.kind MATCHES "^(language|legacy)$")
      _cuda_arch_decide(id outcome "${group.directory}" ${group.kind} "")
      _cuda_arch_tell(outcome)
    else() # a sign, or a link step in a parent without the module
      list(GET ids 0 id)
    endif()
    _cuda_arch_set_group_decision(${key} ${id})
    _cuda_arch_property(force GLOBAL PROPERTY _cuda_arch_force) # which needs no list applied
    if(group.kind STREQUAL "language" AND NOT unapplied AND NOT force)
      _cuda_arch_use(audit/SetupMessages)
      _cuda_arch_unapplied(unapplied "${group.directory}")
      _cuda_arch_add_message(said warning not-covered "${unapplied}")
    endif()
  endforeach()
  set(${out}.warnings "${said.warnings}" PARENT_SCOPE)
endfunction()

# Judges the groups and the signs, and adds the messages to an outcome. Signs need a decision only
# if there is a toolkit to make one with.
function(_cuda_arch_audit_groups out owner)
  set(said.warnings "${${out}.warnings}")
  set(said.errors "")
  _cuda_arch_property(keys GLOBAL PROPERTY _cuda_arch_groups)
  _cuda_arch_decide_for_groups(said "${keys}")
  _cuda_arch_saved_ids(ids)
  if(
    NOT ids AND (CUDA_NVCC_EXECUTABLE OR CUDAToolkit_NVCC_EXECUTABLE OR CMAKE_CUDA_COMPILER_LOADED)
  )
    _cuda_arch_decide(ids outcome "${owner}" legacy "")
    _cuda_arch_tell(outcome)
  endif()
  if(ids)
    _cuda_arch_property(signs GLOBAL PROPERTY _cuda_arch_signs)
    _cuda_arch_decide_for_groups(said "${signs}")
    list(APPEND keys ${signs})
    _cuda_arch_judge_groups(said "${keys}")
  endif()
  set(${out}.warnings "${said.warnings}" PARENT_SCOPE)
  set(${out}.errors "${said.errors}" PARENT_SCOPE)
endfunction()
