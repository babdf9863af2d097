# Unit tests and fuzz targets of the tool and the wrapper. The end-to-end tests are in ../*.py.

option(CUDA_ARCH_FUZZ "Link the fuzz targets with libFuzzer, as scripts/fuzz does" OFF)

file(GLOB fuzz_targets CONFIGURE_DEPENDS */fuzz_*.cpp)
foreach(source IN LISTS fuzz_targets)
  cmake_path(GET source STEM name)
  if(CUDA_ARCH_FUZZ)
    add_executable(${name} "${source}")
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  else()
    # Not built, but clang-tidy needs its compile command.
    add_library(${name} OBJECT EXCLUDE_FROM_ALL "${source}")
  endif()
  target_link_libraries(${name} PRIVATE cuda_arch_core)
endforeach()

find_package(GTest REQUIRED)
include(GoogleTest)
add_executable(tool_tests binary/test_binary.cpp force/test_force.cpp verdict/test_verdict.cpp)
target_compile_definitions(tool_tests PRIVATE CASES="${PROJECT_SOURCE_DIR}/tests/cases")
target_link_libraries(tool_tests PRIVATE cuda_arch_core GTest::gtest_main)
gtest_discover_tests(tool_tests TEST_PREFIX tool. PROPERTIES LABELS tool)

add_executable(look_up_names gpu/look_up_names.cpp)
target_link_libraries(look_up_names PRIVATE cuda_arch_core)
