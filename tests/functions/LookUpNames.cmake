# For each line of the file NAMES, prints the capabilities that it may mean and, with EXPLAIN, why
# it is refused. tests/tool/gpu/look_up_names.cpp does the same for the tool.
cmake_minimum_required(VERSION 3.22...4.5)
include("${CMAKE_CURRENT_LIST_DIR}/../../cmake/CudaArchSelect/support/Use.cmake")
_cuda_arch_use(support/Text declared/Declared declared/UnknownName)

file(READ "${NAMES}" text)
_cuda_arch_escape(text "${text}")
string(REPLACE "\n" ";" names "${text}")
foreach(name IN LISTS names)
  _cuda_arch_unescape(name "${name}")
  _cuda_arch_name_meanings(meanings "${name}")
  set(refusal "")
  if(EXPLAIN AND NOT meanings MATCHES "^[0-9]+$")
    _cuda_arch_unknown_name(refusal "${name}" "${meanings}")
    string(REPLACE "\n" "|" refusal "${refusal}")
  endif()
  message(STATUS "${meanings}\t${refusal}")
endforeach()
