# Gather: what was asked for, and by whom.
#
# request_policy, _variant, _ptx, _check   the settings
# request_gpus                      the entries of CUDA_ARCH_GPUS; see Declared.cmake
# request_cuda, request_version     CUDA_ARCH_DRIVER, as a CUDA version or as a driver's number
# request_minimum                   the highest minimum, 0 for none; request_floor is the project's
# request_codes                     the list that decides, if one does: codes or OFF
# request_source                    that list's source: command-line, environment or project
# request_asker                     whose policy it is, for people
# request_arm, _cross, _package     what kind of build this is

# Whether a cache entry came from -D or a preset. Its help text is the only trace of that; from 4.4
# on, CMake has a text of its own for the variables it knows.
function(_cuda_arch_is_typed out name)
  _cuda_arch_property(help CACHE ${name} PROPERTY HELPSTRING)
  _cuda_arch_property(type CACHE ${name} PROPERTY TYPE)
  set(${out} FALSE PARENT_SCOPE)
  if(type STREQUAL "UNINITIALIZED" OR help MATCHES "^No help, variable specified|^Default GPU arch")
    set(${out} TRUE PARENT_SCOPE)
  endif()
endfunction()

# A normal variable's value in a directory, or "", looking past a cache entry of the same name.
function(_cuda_arch_normal_value out name directory)
  set(cached "$CACHE{${name}}")
  if(NOT cached STREQUAL "")
    set_property(CACHE ${name} PROPERTY VALUE "")
  endif()
  if(directory STREQUAL "" OR directory STREQUAL CMAKE_CURRENT_BINARY_DIR)
    set(value "${${name}}")
  else()
    get_directory_property(value DIRECTORY "${directory}" DEFINITION ${name})
  endif()
  if(NOT cached STREQUAL "")
    set_property(CACHE ${name} PROPERTY VALUE "${cached}")
  endif()
  set(${out} "${value}" PARENT_SCOPE)
endfunction()

# Sets `value` and `asker` for a setting. The project's value is that of the outermost directory
# which includes the module, so a subproject does not overrule its parent.
function(_cuda_arch_setting name default)
  _cuda_arch_is_typed(typed ${name})
  _cuda_arch_normal_value(value ${name} "${_cuda_arch_owner}")
  set(cached "$CACHE{${name}}")
  set(asker "the project")
  if(typed AND NOT cached STREQUAL "")
    set(value "${cached}")
    set(asker "-D${name}")
  elseif(NOT "$ENV{${name}}" STREQUAL "")
    set(value "$ENV{${name}}")
    set(asker "${name} in the environment")
  elseif(CMAKE_CROSSCOMPILING AND NOT cached STREQUAL "") # the user chose the toolchain file
    set(value "${cached}")
    set(asker "${name} in the cache")
  elseif(value STREQUAL "" AND NOT cached STREQUAL "")
    set(value "${cached}")
  elseif(value STREQUAL "")
    set(value "${default}")
    set(asker "")
  endif()
  set(value "${value}" PARENT_SCOPE)
  set(asker "${asker}" PARENT_SCOPE)
endfunction()

# The settings as the project has them in a directory: "<name>=<hash>" for each.
function(_cuda_arch_project_settings out directory)
  set(settings "")
  foreach(
    name
    IN
    ITEMS POLICY GPUS DRIVER MINIMUM VARIANT EMBED_PTX CHECK
  )
    _cuda_arch_normal_value(value CUDA_ARCH_${name} "${directory}")
    string(MD5 value "${value}")
    list(APPEND settings CUDA_ARCH_${name}=${value})
  endforeach()
  set(${out} "${settings}" PARENT_SCOPE)
endfunction()

# Reads a minimum capability; "" gives 0.
function(_cuda_arch_read_minimum out name text)
  _cuda_arch_tidy(value "${text}")
  _cuda_arch_read_capability(cc "${value}")
  if(value STREQUAL "")
    set(cc 0)
  elseif(NOT cc)
    _cuda_arch_bad_value("${name}" "${text}" "a compute capability, such as 7.0, 70 or 12.0")
  else()
    _cuda_arch_builds_as(cc ${cc})
  endif()
  set(${out} ${cc} PARENT_SCOPE)
endfunction()

# Sets request_minimum and request_floor.
function(_cuda_arch_gather_minimum)
  _cuda_arch_normal_value(parent CUDA_ARCH_MINIMUM "${_cuda_arch_owner}")
  _cuda_arch_normal_value(own CUDA_ARCH_MINIMUM "${CMAKE_CURRENT_BINARY_DIR}")
  set(exported "$ENV{CUDA_ARCH_MINIMUM}")
  set(cached "$CACHE{CUDA_ARCH_MINIMUM}")
  set(highest 0)
  foreach(source IN ITEMS parent own exported cached)
    set(request_floor ${highest} PARENT_SCOPE) # in the end, all that a -D cannot lower
    _cuda_arch_read_minimum(cc CUDA_ARCH_MINIMUM "${${source}}")
    if(cc GREATER highest)
      set(highest ${cc})
    endif()
  endforeach()
  set(request_minimum ${highest} PARENT_SCOPE)
endfunction()

# Sets request_cuda and request_version.
function(_cuda_arch_gather_driver)
  _cuda_arch_setting(CUDA_ARCH_DRIVER "")
  _cuda_arch_tidy(text "${value}")
  _cuda_arch_read_version(cuda "${text}")
  set(version "")
  set(level "")
  if(text MATCHES "^[Rr]?([1-9][0-9][0-9](\\.[0-9]+)?(\\.[0-9]+)?)$")
    set(version "${CMAKE_MATCH_1}")
    _cuda_arch_driver_level(level "${version}")
  endif()
  if(NOT text STREQUAL "" AND NOT cuda AND NOT level)
    _cuda_arch_bad_value(
      CUDA_ARCH_DRIVER
      "${value}"
      "the CUDA version that nvidia-smi shows, like 12.4,\nor a driver's number, like 550.54.14"
    )
  endif()
  set(request_cuda "${cuda}" PARENT_SCOPE)
  set(request_version "${version}" PARENT_SCOPE)
endfunction()

# Sets request_arm, request_cross and request_package.
function(_cuda_arch_gather_platform)
  set(processor "${CMAKE_SYSTEM_PROCESSOR}")
  set(cross "${CMAKE_CROSSCOMPILING}")
  if(CMAKE_SCRIPT_MODE_FILE OR processor STREQUAL "")
    cmake_host_system_information(RESULT host QUERY OS_PLATFORM)
    if(processor STREQUAL "")
      set(processor "${host}")
    endif()
    string(TOLOWER "${host};${processor}" both)
    list(TRANSFORM both REPLACE "^(amd64|x64|x86-64)$" "x86_64")
    list(TRANSFORM both REPLACE "^arm64$" "aarch64")
    list(REMOVE_DUPLICATES both)
    if(both MATCHES ";")
      set(cross TRUE)
    endif()
  endif()
  string(TOLOWER "${processor}" processor)
  string(REGEX MATCH "^(aarch64|arm)" arm "${processor}")
  set(request_arm "${arm}" PARENT_SCOPE)
  set(request_cross "${cross}" PARENT_SCOPE)

  set(request_package "" PARENT_SCOPE)
  foreach(name IN ITEMS CONDA_BUILD CIBUILDWHEEL)
    set(value "$ENV{${name}}")
    if(value)
      set(request_package ${name} PARENT_SCOPE)
    endif()
  endforeach()
endfunction()

# Sets the other request_ variables, given the user's -D list and the project's. Either may be "".
function(_cuda_arch_gather_request typed_list project_list)
  _cuda_arch_setting(CUDA_ARCH_VARIANT plain)
  _cuda_arch_keyword(variant CUDA_ARCH_VARIANT "${value}" "plain;family;specific")
  _cuda_arch_setting(CUDA_ARCH_CHECK error)
  _cuda_arch_keyword(check CUDA_ARCH_CHECK "${value}" "error;warn")
  _cuda_arch_setting(CUDA_ARCH_EMBED_PTX on)
  _cuda_arch_keyword(ptx CUDA_ARCH_EMBED_PTX "${value}" "on;off;true;false;yes;no;y;n;1;0")
  _cuda_arch_setting(CUDA_ARCH_GPUS "")
  set(gpus "")
  set(gpus_asker "${asker}")
  if(NOT value STREQUAL "")
    _cuda_arch_need(Declared)
    _cuda_arch_gpu_entries(gpus "${value}" "${asker}")
  endif()
  _cuda_arch_setting(CUDA_ARCH_POLICY auto)
  _cuda_arch_keyword(policy CUDA_ARCH_POLICY "${value}" "auto;native;portable")

  set(source "")
  set(codes "")
  if(NOT "${typed_list}$ENV{CUDAARCHS}${project_list}" STREQUAL "")
    _cuda_arch_need(Parse)
  endif()
  if(NOT typed_list STREQUAL "")
    set(source command-line)
    _cuda_arch_parse(codes CMAKE_CUDA_ARCHITECTURES "${typed_list}")
  elseif(asker MATCHES "CUDA_ARCH" OR gpus_asker MATCHES "CUDA_ARCH")
    # The user's policy or GPUs come before the other lists, and before the project's policy.
    if(asker STREQUAL "the project")
      set(policy auto)
    endif()
  elseif(NOT "$ENV{CUDAARCHS}" STREQUAL "")
    set(source environment)
    _cuda_arch_parse(codes CUDAARCHS "$ENV{CUDAARCHS}")
  elseif(NOT project_list STREQUAL "")
    set(source project)
    _cuda_arch_parse(codes "The project's CMAKE_CUDA_ARCHITECTURES" "${project_list}")
  endif()
  if(codes STREQUAL "native")
    set(policy native)
    set(codes "")
  endif()

  foreach(
    name
    IN
    ITEMS policy gpus variant ptx check codes source asker
  )
    set(request_${name} "${${name}}" PARENT_SCOPE)
  endforeach()
endfunction()
