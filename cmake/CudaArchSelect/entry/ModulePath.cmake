# Lets include(CudaArchSelect) find the module from every scope. A dependency can set a variable
# only for its parent, which may be a function such as CPMAddPackage, a block, or an extern folder.

# Watches CMAKE_MODULE_PATH: include() reads it, and takes the value that a watch leaves there.
# CMake reads a watched value as code, where a backslash is an error.
function(_cuda_arch_watch_module_path)
  if(NOT CMAKE_MODULE_PATH MATCHES "\\\\")
    variable_watch(CMAKE_MODULE_PATH _cuda_arch_extend_module_path)
  endif()
endfunction()

# The callback. Only a file that is yet to include the module gets our folder, as others may use the
# value as a path.
function(_cuda_arch_extend_module_path name access value file)
  get_property(served GLOBAL PROPERTY _cuda_arch_served_files)
  list(FIND served "${file}" is_served)
  get_filename_component(folder "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../.." ABSOLUTE)
  list(FIND CMAKE_MODULE_PATH "${folder}" position)
  if(access MATCHES "READ" AND is_served EQUAL -1 AND position EQUAL -1 AND EXISTS "${file}")
    file(READ "${file}" text)
    if(text MATCHES "(include|INCLUDE) *[(][ \t\r\n\"]*CudaArchSelect[^/.]")
      set(CMAKE_MODULE_PATH ${CMAKE_MODULE_PATH} "${folder}" PARENT_SCOPE)
    else()
      set_property(GLOBAL APPEND PROPERTY _cuda_arch_served_files "${file}")
    endif()
  endif()
endfunction()
