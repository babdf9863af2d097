# A project that still uses the FindCUDA module, which CMake 3.27 deprecated.
cmake_minimum_required(VERSION 3.22)

list(APPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_SOURCE_DIR}/../../cmake")
include(CudaArchSelect)

project(findcuda LANGUAGES CXX)
if(POLICY CMP0146)
  cmake_policy(SET CMP0146 OLD)
endif()
find_package(CUDA REQUIRED)

cuda_arch_format(flags nvcc)
list(APPEND CUDA_NVCC_FLAGS ${flags})

cuda_add_executable(findcuda ../hello/hello.cu)
