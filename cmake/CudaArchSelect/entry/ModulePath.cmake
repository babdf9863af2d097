# Lets include(CudaArchSelect) find the module from every scope. A dependency can set a variable
# only for its parent, which may be a function such as CPMAddPackage, a block, or an extern folder.

# Watches CMAKE_MODULE_PATH: include() reads it, and takes the value that a watch leaves there.
function(_cuda_arch_extend_module_path name access)
  get_filename_component(folder "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../.." ABSOLUTE)
  list(FIND CMAKE_MODULE_PATH "${folder}" position)
  if(access MATCHES "READ" AND position EQUAL -1)
    set(CMAKE_MODULE_PATH ${CMAKE_MODULE_PATH} "${folder}" PARENT_SCOPE)
  endif()
endfunction()
