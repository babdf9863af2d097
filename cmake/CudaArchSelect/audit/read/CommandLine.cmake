# What a directory puts on the command line around a target's own flags.

_cuda_arch_use(audit/read/Options)

# The items that the rule for a `step`, compile or link, puts `before` CMake's flags and `after`.
function(_cuda_arch_rule_items out directory step)
  set(names COMPILE_OBJECT)
  if(step STREQUAL "link")
    set(names DEVICE_LINK_EXECUTABLE DEVICE_LINK_LIBRARY)
  elseif(CMAKE_VERSION VERSION_LESS 3.25)
    list(
      APPEND names COMPILE_WHOLE_COMPILATION COMPILE_SEPARABLE_COMPILATION COMPILE_PTX_COMPILATION
    )
  endif()
  set(items.before "")
  set(items.after "")
  foreach(name IN LISTS names)
    _cuda_arch_variable(rule CMAKE_CUDA_${name} "${directory}")
    if(name MATCHES "OBJECT|WHOLE" AND rule MATCHES "^([^;&]*)<FLAGS>([^;&]*)$")
      set(last "${CMAKE_MATCH_2}")
      _cuda_arch_command_items(items.before "${CMAKE_MATCH_1}" None CUDA)
      _cuda_arch_command_items(items.after "${last}" None CUDA)
    elseif(
      step STREQUAL "compile" AND rule MATCHES "<SOURCE>|<CMAKE" AND NOT rule MATCHES "<FLAGS>"
    )
      list(APPEND items.after unread:rule)
    elseif(rule)
      _cuda_arch_flags_in_text(flags "${rule}")
      # These are CMake's own, and that of entry/ClangPtx.cmake.
      list(REMOVE_ITEM flags -rdc=true -ptx --cuda-include-ptx=all)
      if(flags)
        list(APPEND items.after unread:rule)
      endif()
    endif()
  endforeach()
  _cuda_arch_return(${out} items before after)
endfunction()

# The items `before` a target's own in the command of a `step`, and `after` them. `flags` are the
# directory's CMAKE_CUDA_FLAGS, with those of the configuration.
function(_cuda_arch_surrounding_items out directory flags config step)
  _cuda_arch_variable(id CMAKE_CUDA_COMPILER_ID "${directory}")
  _cuda_arch_variable(arguments CMAKE_CUDA_COMPILER_ARG1 "${directory}")
  _cuda_arch_command_items(arguments "${arguments}" "${config}" CUDA)
  _cuda_arch_command_items(flags "${flags}" "${config}" CUDA)
  _cuda_arch_rule_items(rule "${directory}" ${step})
  set(first "")
  set(last "")
  if(NOT id STREQUAL "Clang")
    _cuda_arch_environment_items(first NVCC_PREPEND_FLAGS)
    _cuda_arch_environment_items(last NVCC_APPEND_FLAGS)
  endif()
  list(APPEND first ${arguments} ${rule.before} ${flags})
  list(PREPEND last ${rule.after})
  set(${out}.before "${first}" PARENT_SCOPE)
  set(${out}.after "${last}" PARENT_SCOPE)
endfunction()
