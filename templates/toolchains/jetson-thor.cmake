# Jetson Thor with JetPack 7.
set(CUDA_ARCH_GPUS 11.0 CACHE STRING "The GPUs to build for")
set(CUDA_ARCH_DRIVER 13.0 CACHE STRING "The oldest driver on those machines")
include("${CMAKE_CURRENT_LIST_DIR}/aarch64-linux.cmake")
