# Reading a CUDA_ARCH_ setting, and telling who gave it.

# A cache entry's value, or "".
function(_cuda_arch_cached out name)
  set(${out} "" PARENT_SCOPE)
  if(DEFINED CACHE{${name}})
    set(${out} "$CACHE{${name}}" PARENT_SCOPE)
  endif()
endfunction()

# A variable of the environment, or else what this build folder kept of it, or "".
function(_cuda_arch_exported out name)
  _cuda_arch_cached(value _cuda_arch_kept_${name})
  if(DEFINED ENV{${name}})
    set(value "$ENV{${name}}")
  endif()
  set(${out} "${value}" PARENT_SCOPE)
endfunction()

# The names of those that a build folder has kept, or is to keep.
function(_cuda_arch_exported_names out)
  set(settings POLICY GPUS DRIVER MINIMUM VARIANT EMBED_PTX CHECK FORCE TOOLKIT)
  list(TRANSFORM settings PREPEND CUDA_ARCH_)
  set(names "")
  foreach(name IN LISTS settings ITEMS CUDAARCHS)
    if(DEFINED ENV{${name}} OR DEFINED CACHE{_cuda_arch_kept_${name}})
      list(APPEND names ${name})
    endif()
  endforeach()
  set(${out} "${names}" PARENT_SCOPE)
endfunction()

# Whether a cache entry came from -D or a preset. Its help text is the only trace of that; from 4.4
# on, CMake has a text of its own for the variables it knows. An entry that Exported.cmake made
# can only have been edited by the user.
function(_cuda_arch_is_from_command_line out name)
  set(${out} FALSE PARENT_SCOPE)
  if(DEFINED CACHE{${name}})
    _cuda_arch_property(help CACHE ${name} PROPERTY HELPSTRING)
    _cuda_arch_property(type CACHE ${name} PROPERTY TYPE)
    if(type STREQUAL "UNINITIALIZED" OR help MATCHES "^(No help, var|Default GPU|Replaces what)")
      set(${out} TRUE PARENT_SCOPE)
    endif()
  endif()
endfunction()

# As _cuda_arch_variable, but looking past a cache entry of the same name.
function(_cuda_arch_normal_value out name)
  if(DEFINED CACHE{${name}})
    set(cached "$CACHE{${name}}")
    set_property(CACHE ${name} PROPERTY VALUE "")
    _cuda_arch_variable(value ${name} "${ARGN}")
    set_property(CACHE ${name} PROPERTY VALUE "${cached}")
  else()
    _cuda_arch_variable(value ${name} "${ARGN}")
  endif()
  set(${out} "${value}" PARENT_SCOPE)
endfunction()

# A setting's `value`, and its `origin`: command-line, environment or toolchain if the user gave it,
# else project or default. The project's value is that of the owner; a directory may be given.
function(_cuda_arch_setting out name default)
  _cuda_arch_owner(owner "${ARGN}")
  _cuda_arch_variable(value ${name} "${owner}")
  if(value STREQUAL "" AND NOT DEFINED CACHE{${name}} AND NOT DEFINED ENV{${name}})
    if(NOT DEFINED CACHE{_cuda_arch_kept_${name}}) # as for most, which need no closer look
      set(${out}.value "${default}" PARENT_SCOPE)
      set(${out}.origin default PARENT_SCOPE)
      return()
    endif()
  endif()
  _cuda_arch_is_from_command_line(from_command_line ${name})
  _cuda_arch_normal_value(value ${name} "${owner}")
  _cuda_arch_cached(cached ${name})
  _cuda_arch_exported(exported ${name})
  set(origin project)
  if(from_command_line AND NOT cached STREQUAL "")
    set(value "${cached}")
    set(origin command-line)
  elseif(NOT exported STREQUAL "")
    set(value "${exported}")
    set(origin environment)
  elseif(CMAKE_CROSSCOMPILING AND NOT cached STREQUAL "") # the user chose the toolchain file
    set(value "${cached}")
    set(origin toolchain)
  elseif(value STREQUAL "" AND NOT cached STREQUAL "")
    set(value "${cached}")
  elseif(value STREQUAL "")
    set(value "${default}")
    set(origin default)
  endif()
  set(${out}.value "${value}" PARENT_SCOPE)
  set(${out}.origin ${origin} PARENT_SCOPE)
endfunction()

# The settings as the project has them in a directory: "<name>=<hash>" for each.
function(_cuda_arch_project_settings out directory)
  set(settings "")
  foreach(name IN ITEMS POLICY GPUS DRIVER MINIMUM VARIANT EMBED_PTX CHECK)
    if(DEFINED CACHE{CUDA_ARCH_${name}} OR directory STREQUAL "")
      _cuda_arch_normal_value(value CUDA_ARCH_${name} "${directory}")
    else() # the same, but quicker
      get_directory_property(value DIRECTORY "${directory}" DEFINITION CUDA_ARCH_${name})
    endif()
    string(MD5 value "${value}")
    list(APPEND settings CUDA_ARCH_${name}=${value})
  endforeach()
  set(${out} "${settings}" PARENT_SCOPE)
endfunction()
