# Jetson Orin with JetPack 6.
set(CUDA_ARCH_GPUS 8.7 CACHE STRING "The GPUs to build for")
set(CUDA_ARCH_DRIVER 12.2 CACHE STRING "The oldest driver on those machines")
include("${CMAKE_CURRENT_LIST_DIR}/aarch64-linux.cmake")
