# The module's tests drive CMake from pytest. Each test function is a CTest test of its own, so that
# one which cannot run here shows as skipped.

if(CUDA_ARCH_BUILD_TOOL)
  find_package(GTest)
  if(GTest_FOUND)
    add_subdirectory(tool)
  endif()
endif()

find_package(Python3 3.11 COMPONENTS Interpreter)
if(NOT Python3_FOUND)
  message(STATUS "The module's tests need Python 3.11 and pytest; scripts/test installs them")
  return()
endif()

add_subdirectory(fake_driver)

# The module builds its own probe. This one is for the compiler's warnings and for clang-tidy.
add_executable(probe ../detect/probe/probe.cpp)
set_target_properties(probe PROPERTIES CXX_STANDARD 98 CXX_EXTENSIONS OFF)
target_link_libraries(probe PRIVATE ${CMAKE_DL_LIBS})

# Likewise for the wrapper, which some tests also run by itself.
add_executable(wrapper ../detect/force/wrapper.cpp)
set_target_properties(wrapper PROPERTIES CXX_STANDARD 11 CXX_EXTENSIONS OFF)

set(variables "TEST_BUILD=${PROJECT_BINARY_DIR}" "TEST_CMAKE=${CMAKE_COMMAND}")
# pytest starts once for each test, so it loads no plugins and keeps its bytecode.
list(APPEND variables PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 PYTHONDONTWRITEBYTECODE=)
file(GLOB_RECURSE files CONFIGURE_DEPENDS test_*.py)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
foreach(file IN LISTS files)
  cmake_path(GET file STEM topic)
  string(REPLACE "test_" "" topic ${topic})
  file(STRINGS "${file}" functions REGEX "^def test_")
  list(TRANSFORM functions REPLACE "^def test_([a-z0-9_]+).*$" "\\1")
  foreach(function IN LISTS functions)
    set(test ${topic}.${function})
    add_test(NAME ${test} COMMAND Python3::Interpreter -m pytest -q -rs "${file}::test_${function}")
    set_tests_properties(${test} PROPERTIES LABELS ${topic} SKIP_RETURN_CODE 77)
    set_tests_properties(${test} PROPERTIES ENVIRONMENT "${variables}")
  endforeach()
endforeach()
