# Jetson Orin with JetPack 5.
set(CUDA_ARCH_GPUS 8.7 CACHE STRING "The GPUs to build for")
set(CUDA_ARCH_DRIVER 11.4 CACHE STRING "The oldest driver on those machines")
include("${CMAKE_CURRENT_LIST_DIR}/aarch64-linux.cmake")
