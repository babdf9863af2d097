cmake_minimum_required(VERSION 3.22)

list(APPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_SOURCE_DIR}/../../cmake")
include(CudaArchSelect)

project(hello LANGUAGES CUDA)

add_executable(hello hello.cu)
