# The targets of a directory that are compiled alike form a *group*, which is judged once:
#
# id          the decision that it is held to, or "" if its directory has none yet
# directory   that directory
# kind        language, legacy (FindCUDA's) or link (a device link step); or, for a sign of code
#             that cannot be read, cxx (nvcc as the C++ compiler), command or external
# settings    its compile settings
# linked      for a link step, the compile settings of the separable code that it takes in
# excused     the capabilities that cuda_arch_target left out
# ours        whether its list is one that the module gave to these targets alone
# targets     the targets. FindCUDA's loose images go by the name of the command that made them
# why         for a sign, why it cannot be checked

# Adds a target of a place to the group that it belongs in. Further arguments are its `linked`.
function(_cuda_arch_add_to_group target place kind settings)
  set(id "${${place}.id}")
  set(directory "${${place}.directory}")
  set(linked "${ARGN}")
  set(excused "")
  set(ours FALSE)
  if(TARGET "${target}")
    _cuda_arch_property(excused TARGET ${target} PROPERTY _cuda_arch_excused)
    get_target_property(own ${target} _cuda_arch_own_list)
    get_target_property(entries ${target} CUDA_ARCHITECTURES)
    string(COMPARE EQUAL "${own}" "${entries}" ours)
  endif()
  string(MD5 key "${directory} ${kind} ${settings} ${linked} ${excused} ${ours}")
  get_property(known GLOBAL PROPERTY _cuda_arch_${key}.targets SET)
  if(NOT known)
    set_property(GLOBAL APPEND PROPERTY _cuda_arch_groups ${key})
    foreach(field IN ITEMS id directory kind settings linked excused ours)
      set_property(GLOBAL PROPERTY _cuda_arch_${key}.${field} "${${field}}")
    endforeach()
  endif()
  set_property(GLOBAL APPEND PROPERTY _cuda_arch_${key}.targets ${target})
endfunction()

# Notes a sign as _cuda_arch_add_unchecked does. Where some of its compile `settings` can be seen,
# they are judged too.
function(_cuda_arch_add_sign kind targets why subject directory settings)
  _cuda_arch_add_unchecked("${why}" "${subject}" ${targets})
  if(settings STREQUAL "")
    return()
  endif()
  string(MD5 key "${directory} ${why} ${settings}")
  get_property(known GLOBAL PROPERTY _cuda_arch_${key}.kind SET)
  if(NOT known)
    set_property(GLOBAL APPEND PROPERTY _cuda_arch_signs ${key})
    string(REPLACE "<>" "${subject}" why "${why}")
    _cuda_arch_variable(id _cuda_arch_decision "${directory}")
    foreach(field IN ITEMS id directory kind settings why)
      set_property(GLOBAL PROPERTY _cuda_arch_${key}.${field} "${${field}}")
    endforeach()
  endif()
  set_property(GLOBAL APPEND PROPERTY _cuda_arch_${key}.targets ${targets})
endfunction()

# The group with a key.
function(_cuda_arch_load_group out key)
  foreach(field IN ITEMS id directory kind settings linked excused ours targets why)
    get_property(_cuda_arch_value GLOBAL PROPERTY _cuda_arch_${key}.${field})
    set(${out}.${field} "${_cuda_arch_value}" PARENT_SCOPE)
  endforeach()
endfunction()
