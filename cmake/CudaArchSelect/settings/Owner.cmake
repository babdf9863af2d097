# The *owner* of a directory is the outermost one, at or above it, that includes the module. Its
# settings count, so that a subproject does not overrule its parent.

# Makes the current directory an owner. `injected` says that the project was not edited to include
# the module.
function(_cuda_arch_set_owner injected)
  define_property(DIRECTORY PROPERTY _cuda_arch_owner INHERITED BRIEF_DOCS - FULL_DOCS -)
  set_property(DIRECTORY PROPERTY _cuda_arch_owner "${CMAKE_CURRENT_BINARY_DIR}")
  set_property(DIRECTORY PROPERTY _cuda_arch_injected ${injected})
  _cuda_arch_escape(directory "${CMAKE_CURRENT_BINARY_DIR}")
  set_property(GLOBAL APPEND PROPERTY _cuda_arch_owners "${directory}")
endfunction()

# The owner of the current directory or of a given one; "" if it has none.
function(_cuda_arch_owner out)
  if(ARGN STREQUAL "")
    get_directory_property(owner _cuda_arch_owner)
  else()
    get_directory_property(owner DIRECTORY "${ARGN}" _cuda_arch_owner)
  endif()
  set(${out} "${owner}" PARENT_SCOPE)
endfunction()

# Whether the module was injected into an owner, which may be "".
function(_cuda_arch_is_no_edit out owner)
  set(injected FALSE)
  if(owner)
    get_directory_property(injected DIRECTORY "${owner}" _cuda_arch_injected)
  endif()
  set(${out} ${injected} PARENT_SCOPE)
endfunction()
