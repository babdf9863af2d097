# Reading properties and variables that may not be set, and returning records.

# get_property, but "" where that would unset the variable and so uncover a cache entry of its name.
function(_cuda_arch_property out)
  get_property(_cuda_arch_value ${ARGN})
  set(${out} "${_cuda_arch_value}" PARENT_SCOPE)
endfunction()

# A variable, or "", as the current scope sees it or, if one is given, a directory.
function(_cuda_arch_variable out name)
  if(ARGN STREQUAL "" OR ARGN STREQUAL CMAKE_CURRENT_BINARY_DIR)
    get_directory_property(value DEFINITION ${name})
  else()
    get_directory_property(value DIRECTORY "${ARGN}" DEFINITION ${name})
  endif()
  set(${out} "${value}" PARENT_SCOPE)
endfunction()

# An environment variable, or "".
function(_cuda_arch_environment out name)
  set(${out} "" PARENT_SCOPE)
  if(DEFINED ENV{${name}})
    set(${out} "$ENV{${name}}" PARENT_SCOPE)
  endif()
endfunction()

# Returns some fields of a record from the calling function, as the record `out`. Only a macro can
# set the variables of that function's caller.
macro(_cuda_arch_return out record)
  foreach(field IN ITEMS ${ARGN})
    set(${out}.${field} "${${record}.${field}}" PARENT_SCOPE)
  endforeach()
endmacro()

# The same for some of the calling function's variables, each as the field of its name.
macro(_cuda_arch_return_variables out)
  foreach(field IN ITEMS ${ARGN})
    set(${out}.${field} "${${field}}" PARENT_SCOPE)
  endforeach()
endmacro()
