# Preparing the end of configuration: where the audit looks, when it runs, and who
# set which architectures.

# A fingerprint of the architectures in a variable's value, whatever else it holds.
function(_cuda_arch_blame_key out name value)
  if(NOT name STREQUAL "CMAKE_CUDA_ARCHITECTURES")
    string(REGEX MATCHALL "(sm|compute)_[0-9]+" value "${value}")
  endif()
  string(MD5 key "${name} ${value}")
  set(${out} _cuda_arch_blame_${key} PARENT_SCOPE)
endfunction()

# The variable_watch callback. The first file to give a variable its architectures gets the blame.
function(_cuda_arch_watch name access value file)
  if(NOT access STREQUAL "MODIFIED_ACCESS" OR NOT value MATCHES "[0-9]")
    return()
  endif()
  if(value MATCHES "^CudaArchSelect-NOTFOUND;(.*)") # the project appended to our placeholder
    set(value "${CMAKE_MATCH_1}")
    set(${name} "${value}" PARENT_SCOPE)
  endif()
  _cuda_arch_blame_key(key ${name} "${value}")
  get_property(known GLOBAL PROPERTY ${key} SET)
  if(NOT known AND NOT file MATCHES "/CudaArchSelect(/[A-Za-z]+)?\\.cmake$")
    set_property(GLOBAL PROPERTY ${key} "${file}")
  endif()
endfunction()

# The file that gave a variable this value, or "".
function(_cuda_arch_blame out name value)
  _cuda_arch_blame_key(key ${name} "${value}")
  _cuda_arch_property(file GLOBAL PROPERTY ${key})
  set(${out} "${file}" PARENT_SCOPE)
endfunction()

# Audits after the project's own deferred calls. `round` ends a contest with a call that also
# wants to be last.
function(_cuda_arch_audit_last round)
  cmake_language(DEFER GET_CALL_IDS pending)
  if(pending AND round LESS 100)
    math(EXPR round "${round} + 1")
    cmake_language(EVAL CODE "cmake_language(DEFER CALL _cuda_arch_audit_last ${round})")
    return()
  endif()
  _cuda_arch_restore_cache()
  _cuda_arch_property(languages GLOBAL PROPERTY ENABLED_LANGUAGES)
  if("CUDA" IN_LIST languages OR CUDA_NVCC_EXECUTABLE)
    _cuda_arch_need(Survey Links Audit)
    _cuda_arch_audit()
  endif()

  _cuda_arch_property(jobs GLOBAL PROPERTY _cuda_arch_unfinished)
  while(NOT jobs STREQUAL "")
    list(POP_FRONT jobs command target decision)
    _cuda_arch_load(${decision})
    cmake_language(CALL ${command} ${target})
  endwhile()
endfunction()

# Has a function called on a target after the audit, under the decision now in force.
function(_cuda_arch_finish_later command target)
  _cuda_arch_current(decision)
  set_property(GLOBAL APPEND PROPERTY _cuda_arch_unfinished ${command} ${target} ${decision})
endfunction()

# Has the current directory, and those under it, audited at the end of configuration.
function(_cuda_arch_enlist)
  get_property(started GLOBAL PROPERTY _cuda_arch_roots SET)
  _cuda_arch_escape(root "${CMAKE_CURRENT_BINARY_DIR}")
  set_property(GLOBAL APPEND PROPERTY _cuda_arch_roots "${root}")
  if(NOT started)
    foreach(name IN ITEMS CMAKE_CUDA_ARCHITECTURES CMAKE_CUDA_FLAGS CUDA_NVCC_FLAGS)
      variable_watch(${name} _cuda_arch_watch)
    endforeach()
    cmake_language(DEFER DIRECTORY "${CMAKE_BINARY_DIR}" CALL _cuda_arch_audit_last 0)
  endif()
endfunction()
