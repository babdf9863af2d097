# Loads the module's private functions, in the order in which data flows through them.

# Loads files of this folder once. Those that a plain configure can do without are loaded where
# they are needed, since reading CMake code is a good part of what the module costs.
function(_cuda_arch_need)
  foreach(name IN LISTS ARGN)
    get_property(loaded GLOBAL PROPERTY _cuda_arch_has_${name} SET)
    if(NOT loaded)
      set_property(GLOBAL PROPERTY _cuda_arch_has_${name} TRUE)
      include("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/${name}.cmake")
    endif()
  endforeach()
endfunction()

# Loads the stages that choose, judge and report, and any further files.
function(_cuda_arch_need_judging)
  _cuda_arch_need(
    Choose
    Judge
    Describe
    Notes
    Report
    JsonReport
    ${ARGN}
  )
endfunction()

_cuda_arch_need(
  Text
  Json
  Table
  Code
  Gpu
) # foundations
_cuda_arch_need(
  Request
  Ownership
  Toolkit
  Probe
  MachineFile
  Machine
) # gather
_cuda_arch_need(
  Memo
  Format
  Decide
  Watch
  Apply
  Commands
) # apply
