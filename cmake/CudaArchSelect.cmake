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

if(CMAKE_VERSION VERSION_LESS 3.22)
  message(FATAL_ERROR "CudaArchSelect needs CMake 3.22 or later; this is ${CMAKE_VERSION}.")
endif()

cmake_policy(PUSH)
cmake_policy(VERSION 3.22...4.5)

# With two copies in one build the first one's definitions serve both.
if(NOT COMMAND _cuda_arch_apply)
  include("${CMAKE_CURRENT_LIST_DIR}/CudaArchSelect/Stages.cmake")
endif()

if(NOT DEFINED _cuda_arch_owner)
  set(_cuda_arch_owner "${CMAKE_CURRENT_BINARY_DIR}")
endif()

get_property(_cuda_arch_in_try_compile GLOBAL PROPERTY IN_TRY_COMPILE)
if(CMAKE_SCRIPT_MODE_FILE STREQUAL CMAKE_CURRENT_LIST_FILE)
  _cuda_arch_need(Script)
  _cuda_arch_run_script()
elseif(CMAKE_SCRIPT_MODE_FILE)
  _cuda_arch_apply()
elseif(NOT _cuda_arch_in_try_compile)
  _cuda_arch_enlist()
  _cuda_arch_secure_cache()
  if(CMAKE_CUDA_COMPILER_LOADED)
    _cuda_arch_apply()
  else()
    _cuda_arch_postpone()
  endif()
endif()

cmake_policy(POP)
