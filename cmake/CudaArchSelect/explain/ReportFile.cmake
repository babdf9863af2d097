# CudaArchSelect.json. It is begun with the first decision, and finished by the audit.

# Writes the report on a decision. A finished report on the same decision is left as it is, so that
# a re-configure which changes nothing does not touch the file.
function(_cuda_arch_begin_report report)
  set(file "${CMAKE_BINARY_DIR}/CudaArchSelect.json")
  string(REGEX REPLACE "\n}$" "" members "${report}")
  set_property(GLOBAL PROPERTY _cuda_arch_report "${members}")
  set(old "")
  if(EXISTS "${file}")
    file(READ "${file}" old)
  endif()
  string(FIND "${old}" "${members}" position)
  if(NOT position EQUAL 0)
    _cuda_arch_write("${file}" "${report}\n")
  endif()
endfunction()

# Adds further members to the report, each after a comma.
function(_cuda_arch_finish_report members)
  _cuda_arch_property(report GLOBAL PROPERTY _cuda_arch_report)
  _cuda_arch_write("${CMAKE_BINARY_DIR}/CudaArchSelect.json" "${report}${members}\n}\n")
endfunction()
