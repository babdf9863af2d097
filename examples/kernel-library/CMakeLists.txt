cmake_minimum_required(VERSION 3.22)

list(APPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_SOURCE_DIR}/../../cmake")
include(CudaArchSelect)

project(kernel_library LANGUAGES CXX CUDA)

add_library(kernels STATIC dispatch.cu generic.cu)

# The Hopper kernel uses an instruction that only 90a has, so it is a target of its own.
add_library(kernels_hopper OBJECT EXCLUDE_FROM_ALL hopper.cu)
cuda_arch_target(kernels_hopper SUPPORTS 90a RESULT hopper)
if(hopper)
  target_link_libraries(kernels PRIVATE kernels_hopper)
  target_compile_definitions(kernels PRIVATE HAVE_HOPPER)
endif()

add_executable(kernel-library main.cpp)
target_link_libraries(kernel-library PRIVATE kernels)
