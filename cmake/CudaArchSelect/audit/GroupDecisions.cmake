# The decisions that groups are held to. FindCUDA never fires the hook, and the hook can be lost, so
# one may have to be made now.

_cuda_arch_use(audit/Groups audit/JudgeGroups)

# Gives a decision to each group whose directory has none, and warns that a list was not applied.
function(_cuda_arch_decide_for_groups keys)
  set(warned FALSE)
  foreach(key IN LISTS keys)
    _cuda_arch_load_group(group ${key})
    if(group.id)
      continue()
    elseif(group.kind MATCHES "^(language|legacy)$")
      _cuda_arch_decide(id "${group.directory}" ${group.kind})
      _cuda_arch_tell()
    else() # a sign, or a link step in a parent without the module
      _cuda_arch_first_id(id)
    endif()
    set_property(GLOBAL PROPERTY _cuda_arch_${key}.id ${id})
    _cuda_arch_load_field(force ${id} request.force) # which needs no list applied
    if(group.kind STREQUAL "language" AND NOT warned AND NOT force)
      _cuda_arch_use(audit/blame/SetupMessages)
      _cuda_arch_warn_of_unapplied_list("${group.directory}")
      set(warned TRUE)
    endif()
  endforeach()
endfunction()

# Judges the groups and the signs with some keys. A project that has found no toolkit is not refused
# for want of a decision; its signs are then not judged.
function(_cuda_arch_audit_groups keys signs owner)
  _cuda_arch_decide_for_groups("${keys}")
  _cuda_arch_first_id(id)
  if(NOT id AND (CUDA_NVCC_EXECUTABLE OR CUDAToolkit_NVCC_EXECUTABLE OR CMAKE_CUDA_COMPILER_LOADED))
    _cuda_arch_decide(id "${owner}" legacy)
  elseif(NOT id AND signs)
    _cuda_arch_decide(id "${owner}" legacy)
    _cuda_arch_withdraw_errors()
  endif()
  _cuda_arch_tell()
  _cuda_arch_first_id(id)
  if(id)
    _cuda_arch_decide_for_groups("${signs}")
    list(APPEND keys ${signs})
    _cuda_arch_judge_groups("${keys}")
  endif()
endfunction()
