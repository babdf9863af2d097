# Gather: whose value CMAKE_CUDA_ARCHITECTURES holds.
#
# The user, the project, CUDAARCHS, CMake and this module all write to that one name. A normal
# variable is the project's unless it is what we last assigned. A cache entry is told by its help:
#
#   CMake's text for -D            the user's
#   our marker, with its value     nobody's; once edited, the user's
#   "CUDA architectures"           CMake's default or its copy of CUDAARCHS, which get the marker
#   anything else                  the project's

# Gives the cache entry a value that is nobody's list.
function(_cuda_arch_disown_cache value)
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

# Keeps the cache telling the truth while the project and CMake go on to set it.
function(_cuda_arch_secure_cache)
  _cuda_arch_is_typed(typed CMAKE_CUDA_ARCHITECTURES)
  if(typed)
    # Without a type, the next set(CACHE) would replace the help text.
    set_property(CACHE CMAKE_CUDA_ARCHITECTURES PROPERTY TYPE STRING)
    set_property(
      CACHE CMAKE_CUDA_ARCHITECTURES
      PROPERTY HELPSTRING "No help, variable specified on the command line."
    )
    _cuda_arch_keep_cache()
  elseif(NOT DEFINED CACHE{CMAKE_CUDA_ARCHITECTURES} AND NOT "$ENV{CUDAARCHS}" STREQUAL "")
    # CMake would copy it here, and under old policies that removes the normal variable.
    _cuda_arch_disown_cache("$ENV{CUDAARCHS}")
  endif()
endfunction()

# The list that the project has set as a normal variable, now or before we replaced it.
function(_cuda_arch_project_variable out)
  _cuda_arch_normal_value(value CMAKE_CUDA_ARCHITECTURES "${CMAKE_CURRENT_BINARY_DIR}")
  if(value STREQUAL "" OR value STREQUAL "${_cuda_arch_assigned}" OR value MATCHES "-NOTFOUND$")
    set(value "${_cuda_arch_project_list}")
  endif()
  set(${out} "${value}" PARENT_SCOPE)
endfunction()

# Whether a value is what CMake caches as the compiler's default.
function(_cuda_arch_is_default out value)
  _cuda_arch_fact(default toolkits ${toolkit_version} default)
  string(REPLACE "." "" default "${default}")
  if(toolkit_clang OR NOT default OR CMAKE_CUDA_FLAGS MATCHES "arch")
    set(default "[0-9]+")
  endif()
  set(${out} FALSE PARENT_SCOPE)
  if(value MATCHES "^${default}$")
    set(${out} TRUE PARENT_SCOPE)
  endif()
endfunction()

# The user's list and the project's. Either may be "".
function(_cuda_arch_gather_lists out_typed out_project)
  _cuda_arch_restore_cache()
  _cuda_arch_project_variable(project_list)
  _cuda_arch_is_typed(typed CMAKE_CUDA_ARCHITECTURES)
  _cuda_arch_property(help CACHE CMAKE_CUDA_ARCHITECTURES PROPERTY HELPSTRING)
  set(cached "$CACHE{CMAKE_CUDA_ARCHITECTURES}")
  string(MD5 mark "${cached}")
  set(is_default FALSE)
  if(help STREQUAL "CUDA architectures")
    _cuda_arch_is_default(is_default "${cached}")
  endif()

  set(typed_list "")
  if(typed OR (help MATCHES "CudaArchSelect" AND NOT help MATCHES "${mark}"))
    set(typed_list "${cached}")
  elseif(help STREQUAL "CUDA architectures" AND (is_default OR cached STREQUAL "$ENV{CUDAARCHS}"))
    _cuda_arch_disown_cache("${cached}")
  elseif(project_list STREQUAL "" AND NOT help MATCHES "CudaArchSelect")
    set(project_list "${cached}")
  endif()
  set(${out_typed} "${typed_list}" PARENT_SCOPE)
  set(${out_project} "${project_list}" PARENT_SCOPE)
endfunction()
