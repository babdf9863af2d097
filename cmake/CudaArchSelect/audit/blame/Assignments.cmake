# Which file gave CMAKE_CUDA_ARCHITECTURES which value.

# Notes an assignment in the current directory.
function(_cuda_arch_note_assignment value file)
  cmake_path(IS_PREFIX CMAKE_ROOT "${file}" is_cmakes)
  if(NOT is_cmakes)
    string(MD5 key "${value}")
    set_property(DIRECTORY PROPERTY _cuda_arch_set_in.${key} "${file}")
    set_property(GLOBAL PROPERTY _cuda_arch_set_in.${key} "${file}")
  endif()
endfunction()

# The file that set the variable to a value, or "": for choice, the nearest at or above a directory.
function(_cuda_arch_assigned_in out value directory)
  string(MD5 key "${value}")
  _cuda_arch_property(anywhere GLOBAL PROPERTY _cuda_arch_set_in.${key})
  set(${out} "${anywhere}" PARENT_SCOPE)
  while(anywhere AND directory)
    get_directory_property(file DIRECTORY "${directory}" _cuda_arch_set_in.${key})
    if(file)
      set(${out} "${file}" PARENT_SCOPE)
      break()
    endif()
    _cuda_arch_property(directory DIRECTORY "${directory}" PROPERTY PARENT_DIRECTORY)
  endwhile()
endfunction()
