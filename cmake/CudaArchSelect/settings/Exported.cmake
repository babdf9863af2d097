# Keeping what came from the environment with the build folder, since the build tool may configure
# again from another shell.
#
# The cache entry _cuda_arch_kept_<name> holds the value. The user's handle on it is the entry
# <name>, which is made empty if there is none: once a -D or a -U has changed that, the value goes.

# A hash of all that a -D or a -U can change of a cache entry.
function(_cuda_arch_entry_state out name)
  _cuda_arch_cached(value ${name})
  _cuda_arch_property(help CACHE ${name} PROPERTY HELPSTRING)
  string(MD5 state "${value}\n${help}")
  set(${out} ${state} PARENT_SCOPE)
endfunction()

# Prints a status line on a variable, unless the user has outranked it.
function(_cuda_arch_tell_of_exported name value words)
  _cuda_arch_setting(given ${name} "")
  if(given.origin STREQUAL "command-line" AND NOT name STREQUAL "CUDA_ARCH_MINIMUM")
    return()
  elseif(name STREQUAL "CUDAARCHS")
    _cuda_arch_setting(gpus CUDA_ARCH_GPUS "")
    _cuda_arch_setting(policy CUDA_ARCH_POLICY "")
    _cuda_arch_is_from_command_line(has_list CMAKE_CUDA_ARCHITECTURES)
    if(has_list OR "${gpus.origin} ${policy.origin}" MATCHES "command-line|environment")
      return()
    endif()
  endif()
  _cuda_arch_shown(value "${value}")
  message(STATUS "CudaArchSelect: ${name}=${value} ${words}")
endfunction()

# Stores a variable, with the state of its handle. The state before counts too, as the project may
# change the entry in a configure that then fails.
function(_cuda_arch_store_variable name)
  # cmake-lint: disable=C0103
  _cuda_arch_exported(value ${name})
  _cuda_arch_property(pinned GLOBAL PROPERTY _cuda_arch_pinned_${name})
  if(value STREQUAL "")
    return()
  elseif(NOT pinned STREQUAL "")
    set(value "${pinned}")
  endif()
  # An entry would defeat a project's if(NOT DEFINED), and its minimum must still count.
  _cuda_arch_cached(cached ${name})
  if(cached STREQUAL "" AND NOT (name STREQUAL "CUDA_ARCH_MINIMUM" AND CUDA_ARCH_MINIMUM))
    set(${name} "" CACHE STRING "Replaces what was kept from the environment" FORCE)
  endif()
  _cuda_arch_entry_state(state ${name})
  _cuda_arch_cached(states _cuda_arch_state_${name})
  list(PREPEND states ${state})
  list(REMOVE_DUPLICATES states)
  string(REGEX REPLACE "[\r\n]" ";" value "${value}") # the cache would keep only the first line
  set(_cuda_arch_kept_${name} "${value}" CACHE INTERNAL "From the environment")
  set(
    _cuda_arch_state_${name} "${states}" CACHE INTERNAL "States of ${name} that are not the user's"
  )
endfunction()

# Keeps the variables of the environment, once they are known to be valid, and says so.
function(_cuda_arch_keep_environment)
  _cuda_arch_exported_names(names)
  _cuda_arch_property(done GLOBAL PROPERTY _cuda_arch_newly_kept)
  foreach(name IN LISTS names)
    _cuda_arch_environment(value ${name})
    if(NOT value STREQUAL "" AND NOT name IN_LIST done)
      set_property(GLOBAL APPEND PROPERTY _cuda_arch_newly_kept ${name})
      _cuda_arch_tell_of_exported(
        ${name} "${value}" "is from the environment; this folder keeps it"
      )
      _cuda_arch_store_variable(${name})
    endif()
  endforeach()
endfunction()

# Stores them all at the end of configuration, also where CUDA is switched off for now. It notes
# CMake's own list, since clearing that also clears CUDAARCHS, as it does without the module.
function(_cuda_arch_store_environment)
  _cuda_arch_exported_names(names)
  foreach(name IN LISTS names)
    _cuda_arch_store_variable(${name})
  endforeach()
  _cuda_arch_cached(entries CMAKE_CUDA_ARCHITECTURES)
  set(_CUDA_ARCH_CACHED_LIST "${entries}" CACHE INTERNAL "The list as the last configure left it")
endfunction()

# Drops a kept value if the user has changed or cleared it, and else says that it still counts.
function(_cuda_arch_review_variable name)
  _cuda_arch_entry_state(state ${name})
  _cuda_arch_cached(states _cuda_arch_state_${name})
  _cuda_arch_cached(entries CMAKE_CUDA_ARCHITECTURES)
  if(name STREQUAL "CUDAARCHS" AND entries STREQUAL "" AND _CUDA_ARCH_CACHED_LIST)
    set(state "")
    unset(_CUDA_ARCH_CACHED_LIST CACHE)
  endif()
  _cuda_arch_exported(value ${name})
  if(value STREQUAL "" OR NOT state IN_LIST states)
    unset(_cuda_arch_kept_${name} CACHE)
    unset(_cuda_arch_state_${name} CACHE)
  elseif(NOT DEFINED ENV{${name}})
    _cuda_arch_property(help CACHE ${name} PROPERTY HELPSTRING)
    set(flag -U_cuda_arch_kept_${name}) # the project would make its own entry again
    if(help MATCHES "^Replaces what")
      set(flag -U${name})
    endif()
    set(words "is kept from the environment of an earlier configure; ${flag} clears it")
    _cuda_arch_tell_of_exported(${name} "${value}" "${words}")
  endif()
endfunction()

# Does that for each of the variables, at the first include of a configure.
function(_cuda_arch_review_environment names)
  get_property(done GLOBAL PROPERTY _cuda_arch_reviewed SET)
  if(NOT done)
    set_property(GLOBAL PROPERTY _cuda_arch_reviewed TRUE)
    foreach(name IN LISTS names)
      _cuda_arch_review_variable(${name})
    endforeach()
    cmake_language(DEFER DIRECTORY "${CMAKE_BINARY_DIR}" CALL _cuda_arch_store_environment)
  endif()
endfunction()
