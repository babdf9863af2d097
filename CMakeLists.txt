cmake_minimum_required(VERSION 3.22...4.5)

project(
  CudaArchSelect
  VERSION 1.0.0
  DESCRIPTION "Chooses CUDA architectures that the GPUs can load, or says why it cannot"
  LANGUAGES NONE
)

option(CUDA_ARCH_BUILD_TESTS "Build CudaArchSelect's tests" ${PROJECT_IS_TOP_LEVEL})

if(CUDA_ARCH_BUILD_TESTS)
  enable_language(CXX)
  enable_testing()
  add_subdirectory(tests)
endif()
