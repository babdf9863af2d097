# cmake --preset jetson-orin-jp6 && cmake --build build-jetson-orin-jp6
cmake_minimum_required(VERSION 3.22)

list(APPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_SOURCE_DIR}/../../cmake")
include(CudaArchSelect)

project(cross LANGUAGES CXX CUDA)

add_executable(cross ../hello/hello.cu)
