# Stand-ins for the driver's parts, each in a folder of its own so that a test can omit one.

add_library(fake_cuda SHARED cuda.cpp)
add_library(fake_old_cuda SHARED cuda.cpp)
add_library(fake_nvml SHARED nvml.cpp)
set_target_properties(
  fake_cuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1 CXX_STANDARD 17
                       LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/cuda$<0:>"
)
set_target_properties(
  fake_old_cuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1 CXX_STANDARD 17
                           LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/old_cuda$<0:>"
)
target_compile_definitions(fake_old_cuda PRIVATE WITHOUT_LOG)
set_target_properties(
  fake_nvml PROPERTIES OUTPUT_NAME nvidia-ml SOVERSION 1 CXX_STANDARD 17
                       LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/nvml$<0:>"
)

add_executable(fake_smi smi.cpp)
set_target_properties(
  fake_smi PROPERTIES OUTPUT_NAME nvidia-smi CXX_STANDARD 17 RUNTIME_OUTPUT_DIRECTORY
                                                             "${CMAKE_CURRENT_BINARY_DIR}/smi$<0:>"
)

# Not a part of the driver, but a program that uses it.
add_executable(fake_user user.cpp)
set_target_properties(fake_user PROPERTIES CXX_STANDARD 17)

foreach(target fake_cuda fake_old_cuda fake_user)
  target_link_libraries(${target} PRIVATE ${CMAKE_DL_LIBS})
endforeach()
