# Whose value CMAKE_CUDA_ARCHITECTURES holds.
#
# The user, the project, CUDAARCHS, CMake and this module all write to that one name. A normal
# variable is the project's unless it is what we last assigned. A cache entry is told by its help:
#
#   CMake's text for -D            the user's
#   our marker, with its value     a default, which is ignored; once edited, the user's
#   "CUDA architectures"           CMake's default or its copy of CUDAARCHS, which get the marker
#   anything else                  the project's

# Marks the cache entry as a default, making it if need be.
function(_cuda_arch_mark_cache_as_default value)
  string(MD5 mark "${value}")
  set(help "CUDA architectures. CudaArchSelect ignores this until you change it (${mark}).")
  if(NOT DEFINED CACHE{CMAKE_CUDA_ARCHITECTURES})
    set(CMAKE_CUDA_ARCHITECTURES "${value}" CACHE STRING "${help}")
  endif()
  set_property(CACHE CMAKE_CUDA_ARCHITECTURES PROPERTY HELPSTRING "${help}")
endfunction()

# Notes the cache entry, the first time. A project's set(CACHE FORCE) is undone from this, or it
# would erase the user's list, and make the next configure differ from this one.
function(_cuda_arch_keep_cache)
  get_property(kept GLOBAL PROPERTY _cuda_arch_kept_value SET)
  if(NOT kept AND DEFINED CACHE{CMAKE_CUDA_ARCHITECTURES})
    _cuda_arch_property(help CACHE CMAKE_CUDA_ARCHITECTURES PROPERTY HELPSTRING)
    set_property(GLOBAL PROPERTY _cuda_arch_kept_help "${help}")
    set_property(GLOBAL PROPERTY _cuda_arch_kept_value "$CACHE{CMAKE_CUDA_ARCHITECTURES}")
  endif()
endfunction()

# The value that the project has forced into the cache since it was kept, or "".
function(_cuda_arch_forced_value out)
  _cuda_arch_cached(cached CMAKE_CUDA_ARCHITECTURES)
  _cuda_arch_property(kept GLOBAL PROPERTY _cuda_arch_kept_value)
  if(cached STREQUAL kept OR kept STREQUAL "")
    set(cached "")
  endif()
  set(${out} "${cached}" PARENT_SCOPE)
endfunction()

# Puts back the cache entry that was kept.
function(_cuda_arch_restore_cache)
  get_property(kept GLOBAL PROPERTY _cuda_arch_kept_value SET)
  if(kept AND DEFINED CACHE{CMAKE_CUDA_ARCHITECTURES})
    _cuda_arch_property(value GLOBAL PROPERTY _cuda_arch_kept_value)
    _cuda_arch_property(help GLOBAL PROPERTY _cuda_arch_kept_help)
    set_property(CACHE CMAKE_CUDA_ARCHITECTURES PROPERTY VALUE "${value}")
    set_property(CACHE CMAKE_CUDA_ARCHITECTURES PROPERTY HELPSTRING "${help}")
  endif()
endfunction()

# Reads what the user did to the cache, before the project and CMake set it: keeps the entry's
# origin plain, and drops what was kept from the environment and has been cleared.
function(_cuda_arch_protect_cache_origin)
  _cuda_arch_is_from_command_line(from_command_line CMAKE_CUDA_ARCHITECTURES)
  if(from_command_line)
    # Without a type, the next set(CACHE) would replace the help text.
    set(help "No help, variable specified on the command line.")
    set_property(CACHE CMAKE_CUDA_ARCHITECTURES PROPERTY TYPE STRING)
    set_property(CACHE CMAKE_CUDA_ARCHITECTURES PROPERTY HELPSTRING "${help}")
    _cuda_arch_keep_cache()
  endif()
  _cuda_arch_exported_names(names)
  if(names)
    _cuda_arch_use(settings/Exported)
    _cuda_arch_review_environment("${names}")
  endif()
endfunction()

# The list that the project has set as a normal variable, now or before we replaced it.
function(_cuda_arch_project_variable out)
  _cuda_arch_normal_value(value CMAKE_CUDA_ARCHITECTURES)
  if(value STREQUAL "CudaArchSelect-NOTFOUND")
    _cuda_arch_variable(value _cuda_arch_hidden_list)
  endif()
  _cuda_arch_variable(assigned _cuda_arch_assigned)
  if(value STREQUAL "" OR value STREQUAL assigned OR value MATCHES "-NOTFOUND$")
    _cuda_arch_variable(value _cuda_arch_project_list)
  endif()
  set(${out} "${value}" PARENT_SCOPE)
endfunction()

# Whether a value is what CMake caches as the compiler's default.
function(_cuda_arch_is_default out value toolkit)
  _cuda_arch_table_default(default ${${toolkit}.version})
  _cuda_arch_variable(flags CMAKE_CUDA_FLAGS)
  _cuda_arch_variable(arguments CMAKE_CUDA_COMPILER_ARG1)
  _cuda_arch_environment(first NVCC_PREPEND_FLAGS)
  _cuda_arch_environment(last NVCC_APPEND_FLAGS)
  string(APPEND flags " ${arguments} ${first} ${last}")
  if(${toolkit}.clang OR NOT default OR flags MATCHES "-arch|arch=compute_")
    set(default "[0-9]+")
  endif()
  set(${out} FALSE PARENT_SCOPE)
  if(value MATCHES "^${default}$")
    set(${out} TRUE PARENT_SCOPE)
  endif()
endfunction()

# The `user`'s list and the `project`'s, given the project's normal variable. Each may be "".
function(_cuda_arch_gather_lists out project_list toolkit)
  _cuda_arch_restore_cache()
  _cuda_arch_is_from_command_line(from_command_line CMAKE_CUDA_ARCHITECTURES)
  _cuda_arch_property(help CACHE CMAKE_CUDA_ARCHITECTURES PROPERTY HELPSTRING)
  _cuda_arch_cached(cached CMAKE_CUDA_ARCHITECTURES)
  _cuda_arch_environment(exported CUDAARCHS)
  string(MD5 mark "${cached}")
  set(is_default FALSE)
  if(help STREQUAL "CUDA architectures")
    _cuda_arch_is_default(is_default "${cached}" ${toolkit})
  endif()

  set(user_list "")
  if(from_command_line OR (help MATCHES "CudaArchSelect" AND NOT help MATCHES "${mark}"))
    set(user_list "${cached}")
  elseif(help STREQUAL "CUDA architectures" AND (is_default OR cached STREQUAL exported))
    _cuda_arch_mark_cache_as_default("${cached}")
  elseif(project_list STREQUAL "" AND NOT help MATCHES "CudaArchSelect")
    set(project_list "${cached}")
  endif()
  set(${out}.user "${user_list}" PARENT_SCOPE)
  set(${out}.project "${project_list}" PARENT_SCOPE)
endfunction()
