# Checking the public commands' arguments, and putting off their work.

# Refuses what cmake_parse_arguments left over. `parsed` is the prefix that it was given.
function(_cuda_arch_check_arguments command usage parsed)
  set(given "")
  foreach(word IN LISTS ${parsed}_UNPARSED_ARGUMENTS ${parsed}_KEYWORDS_MISSING_VALUES)
    string(APPEND given " ${word}")
  endforeach()
  if(DEFINED ${parsed}_KEYWORDS_MISSING_VALUES)
    string(APPEND given " (without a value)")
  endif()
  if(DEFINED ${parsed}_UNPARSED_ARGUMENTS OR DEFINED ${parsed}_KEYWORDS_MISSING_VALUES)
    string(STRIP "${given}" given)
    _cuda_arch_bad_value("An argument of ${command}" "${given}" "${command}(${usage})")
  endif()
endfunction()

# The name of a target that this project builds, given it or an alias.
function(_cuda_arch_check_target out command target)
  set(type "")
  if(TARGET "${target}")
    get_target_property(real "${target}" ALIASED_TARGET)
    get_target_property(imported "${target}" IMPORTED)
    get_target_property(type "${target}" TYPE)
    get_target_property(sources "${target}" SOURCES)
  endif()
  if(type MATCHES "^$|INTERFACE|UTILITY" OR imported)
    _cuda_arch_bad_value(
      "The target of ${command}" "${target}"
      "an executable or a library that this project compiles"
    )
  elseif(CUDA_NVCC_EXECUTABLE AND sources MATCHES "_generated_" AND NOT command MATCHES "verify")
    set(fix "To fix: get flags from cuda_arch_format(flags nvcc), and pass them as its OPTIONS.")
    _cuda_arch_say(
      error bad-input "${command} cannot change a FindCUDA target." "Target   ${target}" "${fix}"
    )
    _cuda_arch_tell()
  elseif(real)
    set(target "${real}")
  endif()
  set(${out} "${target}" PARENT_SCOPE)
endfunction()

# Has a function called after the audit, with a target and the id of a decision.
function(_cuda_arch_finish_later command target id)
  set_property(GLOBAL APPEND PROPERTY _cuda_arch_unfinished ${command} ${target} ${id})
endfunction()
