# Architectures that a toolkit has given another number.

_cuda_arch_use(architectures/Code architectures/Table)

# An architecture as a toolkit numbers it: from CUDA 13.0 on, 101a is 110a. Any other is unchanged.
function(_cuda_arch_renamed out architecture version)
  set(${out} ${architecture} PARENT_SCOPE)
  _cuda_arch_code_fields(code ${architecture}-real)
  _cuda_arch_dotted(name ${code.number})
  _cuda_arch_capabilities(all)
  foreach(cc IN LISTS all)
    _cuda_arch_capability(former ${cc} formerly)
    _cuda_arch_capability(first ${cc} first)
    if(former STREQUAL name AND version VERSION_GREATER_EQUAL first)
      set(${out} ${cc}${code.suffix} PARENT_SCOPE)
    endif()
  endforeach()
endfunction()
