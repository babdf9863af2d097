cmake_minimum_required(VERSION 3.22...4.5)

file(STRINGS cmake/CudaArchSelect/VERSION version)
project(
  CudaArchSelect
  VERSION ${version}
  DESCRIPTION "Chooses CUDA architectures that the GPUs can load, or says why it cannot"
  LANGUAGES NONE
)

# As a dependency this only makes include(CudaArchSelect) work, unless it is asked for more.
set(have_libraries OFF)
if(NOT PROJECT_IS_TOP_LEVEL)
  set(CMAKE_MODULE_PATH ${CMAKE_MODULE_PATH} "${PROJECT_SOURCE_DIR}/cmake" PARENT_SCOPE)
  # A watch can do harm, so there is none if the line above is enough.
  get_directory_property(parent PARENT_DIRECTORY)
  file(STRINGS "${CMAKE_SOURCE_DIR}/CMakeLists.txt" blocks REGEX "^ *block *[(]")
  if(CMAKE_CURRENT_FUNCTION OR blocks OR NOT parent STREQUAL CMAKE_SOURCE_DIR)
    include(cmake/CudaArchSelect/entry/ModulePath.cmake)
    _cuda_arch_watch_module_path()
  endif()
elseif(NOT DEFINED CUDA_ARCH_BUILD_TOOL AND CMAKE_SYSTEM_NAME STREQUAL "Linux")
  enable_language(CXX)
  include(detect/cuda-arch/Dependencies.cmake)
  if(cuda_arch_missing)
    message(STATUS "Not building cuda-arch, for want of: ${cuda_arch_missing}")
  else()
    set(have_libraries ON)
  endif()
endif()
option(CUDA_ARCH_BUILD_TOOL "Build the cuda-arch tool" ${have_libraries})
option(CUDA_ARCH_BUILD_TESTS "Build CudaArchSelect's tests" ${PROJECT_IS_TOP_LEVEL})
option(CUDA_ARCH_INSTALL "Install and package CudaArchSelect" ${PROJECT_IS_TOP_LEVEL})

if(CUDA_ARCH_BUILD_TOOL OR CUDA_ARCH_BUILD_TESTS)
  enable_language(CXX)
endif()
if(CUDA_ARCH_BUILD_TOOL)
  if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release)
  endif()
  add_subdirectory(detect/cuda-arch)
endif()
if(CUDA_ARCH_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(CUDA_ARCH_INSTALL)
  include(templates/package/Install.cmake)
endif()
