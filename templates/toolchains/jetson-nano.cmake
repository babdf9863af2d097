# Jetson Nano with JetPack 4.4 to 4.6.
set(CUDA_ARCH_GPUS 5.3 CACHE STRING "The GPUs to build for")
set(CUDA_ARCH_DRIVER 10.2 CACHE STRING "The oldest driver on those machines")
include("${CMAKE_CURRENT_LIST_DIR}/aarch64-linux.cmake")
