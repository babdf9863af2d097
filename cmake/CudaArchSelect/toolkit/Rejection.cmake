# When CMake cannot enable CUDA because of the set-up: saying why, in place of CMake's own error.

_cuda_arch_use(support/Messages support/Scope settings/Owner toolkit/Requested toolkit/SetupFaults)
_cuda_arch_use(toolkit/Toolkit)

# The refusal for a compiler that is not there.
function(_cuda_arch_refuse_absent out compiler why)
  _cuda_arch_owner(owner "")
  _cuda_arch_toolkit_wish(wish "${owner}")
  _cuda_arch_no_toolkit(facts "${compiler}" "${why}")
  _cuda_arch_refuse_toolkit(text "${facts}" "${wish}")
  set(${out} "${text}" PARENT_SCOPE)
endfunction()

# Whether the output of a failed identification is such a rejection. If so, the refusal is kept
# until CMake has left its functions, whose frames would bury it.
function(_cuda_arch_note_rejection out output)
  set(${out} FALSE PARENT_SCOPE)
  _cuda_arch_rejection(text "${CMAKE_CUDA_COMPILER}" "${output}" FALSE)
  if(text)
    set_property(GLOBAL PROPERTY _cuda_arch_rejection "${text}")
    variable_watch(_CMAKE_PROCESSING_LANGUAGE _cuda_arch_after_identification)
    set(${out} TRUE PARENT_SCOPE)
  endif()
endfunction()

# Stops with the refusal that was kept.
function(_cuda_arch_after_identification)
  if(CMAKE_CUDA_COMPILER_LIST STREQUAL "nvcc") # CMake found it, and should look again next time
    unset(CMAKE_CUDA_COMPILER CACHE)
  endif()
  _cuda_arch_new_outcome(outcome)
  _cuda_arch_property(outcome.errors GLOBAL PROPERTY _cuda_arch_rejection)
  _cuda_arch_tell(outcome)
endfunction()
