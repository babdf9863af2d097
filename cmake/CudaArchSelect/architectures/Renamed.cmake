# Architectures that a toolkit has given another number.

# An architecture as a toolkit numbers it: from CUDA 13.0 on, 101a is 110a. Any other is unchanged.
function(_cuda_arch_renamed out architecture version)
  set(${out} ${architecture} PARENT_SCOPE)
  _cuda_arch_code_fields(code ${architecture}-real)
  _cuda_arch_capabilities_with(pairs formerly)
  string(REPLACE "." "" pairs ";${pairs};")
  if(pairs MATCHES ";([0-9]+)=${code.number};")
    set(cc ${CMAKE_MATCH_1})
    _cuda_arch_capability(first ${cc} first)
    if(version VERSION_GREATER_EQUAL first)
      set(${out} ${cc}${code.suffix} PARENT_SCOPE)
    endif()
  endif()
endfunction()
