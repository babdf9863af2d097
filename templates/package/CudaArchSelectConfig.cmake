# find_package(CudaArchSelect) does what include(CudaArchSelect) does, and makes that work too.

list(APPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_LIST_DIR}/cmake")
set(CudaArchSelect_TEMPLATES_DIR "${CMAKE_CURRENT_LIST_DIR}/templates")
include("${CMAKE_CURRENT_LIST_DIR}/cmake/CudaArchSelect.cmake")
