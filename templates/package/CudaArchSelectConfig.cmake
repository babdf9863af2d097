# find_package(CudaArchSelect) does what include(CudaArchSelect) does, and makes that work too.

list(APPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_LIST_DIR}/cmake")
if(CMAKE_CURRENT_FUNCTION) # as when CPM.cmake or FetchContent takes an installed copy
  include("${CMAKE_CURRENT_LIST_DIR}/cmake/CudaArchSelect/entry/ModulePath.cmake")
  _cuda_arch_watch_module_path()
endif()
set(CudaArchSelect_TEMPLATES_DIR "${CMAKE_CURRENT_LIST_DIR}/templates")
include("${CMAKE_CURRENT_LIST_DIR}/cmake/CudaArchSelect.cmake")
