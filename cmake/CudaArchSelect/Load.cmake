# Loading the module's files. Reading CMake code is a good part of what the module costs, so only
# those that every configure runs are loaded at once. A file names any other that it uses: at its
# top, or inside the function that needs it.

# Loads files such as architectures/Parse, each once.
function(_cuda_arch_use)
  foreach(name IN LISTS ARGN)
    get_property(loaded GLOBAL PROPERTY _cuda_arch_loaded.${name} SET)
    if(NOT loaded)
      set_property(GLOBAL PROPERTY _cuda_arch_loaded.${name} TRUE)
      include("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/${name}.cmake")
    endif()
  endforeach()
endfunction()

_cuda_arch_use(
  support/Directories
  support/Files
  support/Json
  support/Messages
  support/Scope
  support/Text
  settings/Owner
  settings/Settings
  architectures/Code
  architectures/CompileSettings
  architectures/Gpu
  architectures/Rule
  architectures/Table
  declared/MachineFile
  probe/Machine
  probe/Probe
  probe/RunProbe
  choose/CacheOrigin
  choose/Choose
  choose/Decision
  choose/Finding
  choose/Judge
  choose/Request
  explain/Describe
  explain/JsonReport
  explain/Notes
  explain/ReportFile
  explain/Status
  toolkit/Toolkit
  decision/Decide
  audit/Audit
  audit/Summary
  audit/TargetFlags
  audit/Targets
  audit/read/FileText
  audit/read/Outputs
  audit/read/ProjectText
  audit/read/Sources
  audit/read/Watch
)
