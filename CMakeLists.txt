cmake_minimum_required(VERSION 3.22...4.5)

file(STRINGS cmake/CudaArchSelect/VERSION version)
project(
  CudaArchSelect
  VERSION ${version}
  DESCRIPTION "Chooses CUDA architectures that the GPUs can load, or says why it cannot"
  LANGUAGES NONE
)

option(CUDA_ARCH_BUILD_TOOL "Build the cuda-arch tool" OFF)
option(CUDA_ARCH_BUILD_TESTS "Build CudaArchSelect's tests" ${PROJECT_IS_TOP_LEVEL})

if(CUDA_ARCH_BUILD_TOOL OR CUDA_ARCH_BUILD_TESTS)
  enable_language(CXX)
endif()
if(CUDA_ARCH_BUILD_TOOL)
  add_subdirectory(detect/cuda-arch)
endif()
if(CUDA_ARCH_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
  if(CUDA_ARCH_BUILD_TOOL)
    add_subdirectory(tests/tool)
  endif()
endif()
