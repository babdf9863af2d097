# cmake -Dtool=<cuda-arch> -Dplan=<file> -Dcheck=<error or warning> -P VerifyRun.cmake: has the tool
# verify a target as Verify.cmake planned.
cmake_minimum_required(VERSION 3.22...4.5)

# Lets the tool find shared libraries where these files were linked from, whatever the RPATH says.
# The DLL of an import library is beside it, or in a bin folder near it.
function(_cuda_arch_extend_library_path paths)
  set(variable LD_LIBRARY_PATH)
  if(CMAKE_HOST_WIN32)
    set(variable PATH)
    list(TRANSFORM paths REPLACE "^(.*)/[^/]*$" "\\1;\\1/x64;\\1/../bin;\\1/../../bin")
  else()
    list(FILTER paths INCLUDE REGEX "/[^/]*\\.so[.0-9]*$")
    list(TRANSFORM paths REPLACE "/[^/]*$" "")
  endif()
  set(folders "$ENV{${variable}}" ${paths})
  list(REMOVE_DUPLICATES folders)
  list(REMOVE_ITEM folders "")
  if(NOT CMAKE_HOST_WIN32)
    list(JOIN folders ":" folders)
  endif()
  set(ENV{${variable}} "${folders}")
endfunction()

file(READ "${plan}" text)
string(REGEX MATCH "\nlibraries ([^\n]*)" ignored "${text}")
_cuda_arch_extend_library_path("${CMAKE_MATCH_1}")
execute_process(
  COMMAND "${tool}" verify "${plan}" OUTPUT_VARIABLE text ERROR_VARIABLE text
  RESULT_VARIABLE result ENCODING UTF8 OUTPUT_STRIP_TRAILING_WHITESPACE
)
if(result EQUAL 0)
  if(NOT text STREQUAL "")
    message(STATUS "${text}")
  endif()
  return()
elseif(NOT text MATCHES "^CudaArchSelect ")
  set(
    text
    "CudaArchSelect [bad-input]: The target could not be verified.\nTool     ${tool}\n"
    "Result   ${result} ${text}\n"
    "To fix: install the cuda-arch of this module's release, and name it in CUDA_ARCH_TOOL."
  )
  list(JOIN text "" text)
endif()
string(REPLACE "\n" "\n  " text "${text}") # the indent keeps CMake from reflowing it
if(check STREQUAL "warning")
  message(WARNING "${text}")
else()
  message(FATAL_ERROR "${text}")
endif()
