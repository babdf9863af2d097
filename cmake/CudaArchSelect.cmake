#[=======================================================================[.rst:
CudaArchSelect
--------------

Sets ``CMAKE_CUDA_ARCHITECTURES`` to code that the GPUs can load with their
driver, or stops and says what to do.

.. code-block:: cmake

  include(CudaArchSelect)
  project(app LANGUAGES CXX CUDA)

Without a project, ``cmake -P CudaArchSelect.cmake`` prints the answer.
``docs/reference.md`` describes the ``CUDA_ARCH_*`` settings.
#]=======================================================================]

if(CMAKE_VERSION VERSION_LESS 3.22 AND CMAKE_HOST_WIN32)
  message(
    FATAL_ERROR "CudaArchSelect needs CMake 3.22 or later; this is ${CMAKE_VERSION}.\n"
                "  Install one from https://cmake.org/download, and configure a new build folder."
  )
elseif(CMAKE_VERSION VERSION_LESS 3.22)
  message(
    FATAL_ERROR
      "CudaArchSelect needs CMake 3.22 or later; this is ${CMAKE_VERSION}.\n"
      "  To get a newer one without root, run these, and configure a new build folder:\n"
      "      python3 -m pip install --user --upgrade pip\n"
      "      python3 -m pip install --user --upgrade cmake\n"
      "      export PATH=\"$HOME/.local/bin:$PATH\"\n"
      "  Or unpack an archive from https://cmake.org/download and run its bin/cmake."
  )
endif()

# For entry/ModulePath.cmake. Setting policy CMP0198 unsets this variable.
if(COMMAND _cuda_arch_extend_module_path)
  set_property(GLOBAL APPEND PROPERTY _cuda_arch_served_files "${CMAKE_PARENT_LIST_FILE}")
endif()

cmake_policy(PUSH)
cmake_policy(VERSION 3.22...4.5)

# With two copies in one build, the first one serves both.
if(NOT COMMAND _cuda_arch_enter)
  get_filename_component(_cuda_arch_file "${CMAKE_CURRENT_LIST_FILE}" REALPATH)
  cmake_path(REMOVE_FILENAME _cuda_arch_file)
  include("${_cuda_arch_file}CudaArchSelect/Load.cmake")
  unset(_cuda_arch_file)
  _cuda_arch_use(entry/Include)
endif()

if(CMAKE_SCRIPT_MODE_FILE STREQUAL CMAKE_CURRENT_LIST_FILE)
  _cuda_arch_use(entry/Script)
  _cuda_arch_run_script()
else()
  _cuda_arch_enter()
endif()

cmake_policy(POP)
