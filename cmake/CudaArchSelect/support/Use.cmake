# Loading the module's files.

# Loads files such as architectures/Table, each once. A file names what it uses at its top. What a
# plain configure can do without is named inside the function that needs it, because reading CMake
# code is a good part of what the module costs.
function(_cuda_arch_use)
  get_property(_cuda_arch_loaded GLOBAL PROPERTY _cuda_arch_loaded)
  list(REMOVE_ITEM ARGN "" ${_cuda_arch_loaded})
  foreach(name IN LISTS ARGN) # loading one may load the next
    get_property(_cuda_arch_loaded GLOBAL PROPERTY _cuda_arch_loaded)
    if(NOT name IN_LIST _cuda_arch_loaded)
      set_property(GLOBAL APPEND PROPERTY _cuda_arch_loaded ${name})
      include("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../${name}.cmake")
    endif()
  endforeach()
endfunction()
