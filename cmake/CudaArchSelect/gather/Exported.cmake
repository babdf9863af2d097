# Keeping what came from the environment with the build folder, since the build tool may configure
# again from another shell.
#
# The cache entry _cuda_arch_kept_<name> holds the value. The user's handle on it is the entry
# <name>, which is made empty if there is none: once a -D or a -U has changed that, the value goes.

_cuda_arch_use(support/Messages support/Scope support/Text gather/Settings)

# A hash of all that a -D or a -U can change of a cache entry.
function(_cuda_arch_entry_state out name)
  _cuda_arch_cached(value ${name})
  _cuda_arch_property(help CACHE ${name} PROPERTY HELPSTRING)
  string(MD5 state "${value}\n${help}")
  set(${out} ${state} PARENT_SCOPE)
endfunction()

# Prints a status line on a variable, unless a -D outranks it. Of minimums the highest counts.
function(_cuda_arch_tell_of_exported name value words)
  _cuda_arch_setting(given ${name} "" "")
  if(given.origin STREQUAL "command-line" AND NOT name STREQUAL "CUDA_ARCH_MINIMUM")
    return()
  endif()
  _cuda_arch_shown(value "${value}")
  _cuda_arch_new_outcome(said)
  set(said.status "CudaArchSelect: ${name}=${value} ${words}")
  _cuda_arch_tell(said)
endfunction()

# Notes whether CMake's own entry has a list. Where it had, clearing it also clears CUDAARCHS, as it
# does without the module.
function(_cuda_arch_note_cached_list)
  _cuda_arch_cached(entries CMAKE_CUDA_ARCHITECTURES)
  set(_CUDA_ARCH_CACHED_LIST "${entries}" CACHE INTERNAL "The list as the last configure left it")
endfunction()

# Keeps a variable of the environment, once it is known to be valid.
function(_cuda_arch_keep_variable name)
  # cmake-lint: disable=C0103
  _cuda_arch_property(done GLOBAL PROPERTY _cuda_arch_newly_kept)
  _cuda_arch_exported(value ${name})
  if(value STREQUAL "" OR name IN_LIST done)
    return()
  endif()
  set_property(GLOBAL APPEND PROPERTY _cuda_arch_newly_kept ${name})
  if(DEFINED ENV{${name}})
    _cuda_arch_tell_of_exported(${name} "${value}" "is from the environment; this folder keeps it")
  endif()
  _cuda_arch_property(pinned GLOBAL PROPERTY _cuda_arch_pinned_${name})
  if(NOT pinned STREQUAL "")
    set(value "${pinned}")
  endif()
  # An entry would defeat a project's if(NOT DEFINED), and its minimum must still count.
  _cuda_arch_cached(cached ${name})
  if(cached STREQUAL "" AND NOT (name STREQUAL "CUDA_ARCH_MINIMUM" AND CUDA_ARCH_MINIMUM))
    set(${name} "" CACHE STRING "Replaces what was kept from the environment" FORCE)
  endif()
  _cuda_arch_entry_state(state ${name})
  string(REGEX REPLACE "[\r\n]" ";" value "${value}") # the cache would keep only the first line
  set(_cuda_arch_kept_${name} "${value}" CACHE INTERNAL "From the environment")
  set(_cuda_arch_state_${name} ${state} CACHE INTERNAL "The state of ${name} when it was kept")
  if(name STREQUAL "CUDAARCHS")
    cmake_language(DEFER DIRECTORY "${CMAKE_BINARY_DIR}" CALL _cuda_arch_note_cached_list)
  endif()
endfunction()

# Drops a kept value if the user has changed or cleared it, and else says that it still counts.
function(_cuda_arch_review_variable name)
  _cuda_arch_property(done GLOBAL PROPERTY _cuda_arch_reviewed)
  set_property(GLOBAL APPEND PROPERTY _cuda_arch_reviewed ${name})
  if(name IN_LIST done OR NOT DEFINED CACHE{_cuda_arch_kept_${name}})
    return()
  endif()
  _cuda_arch_entry_state(state ${name})
  _cuda_arch_cached(kept_state _cuda_arch_state_${name})
  _cuda_arch_cached(entries CMAKE_CUDA_ARCHITECTURES)
  _cuda_arch_cached(old_entries _CUDA_ARCH_CACHED_LIST)
  if(name STREQUAL "CUDAARCHS" AND entries STREQUAL "" AND NOT old_entries STREQUAL "")
    set(state "")
    unset(_CUDA_ARCH_CACHED_LIST CACHE)
  endif()
  _cuda_arch_exported(value ${name})
  if(value STREQUAL "" OR NOT state STREQUAL kept_state)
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
