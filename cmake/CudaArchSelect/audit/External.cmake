# External projects, which are configured only during the build.

_cuda_arch_use(audit/Groups)

# Whether an external project holds CUDA code: yes, no, or maybe if its sources are yet to come.
function(_cuda_arch_external_holds_cuda out target arguments)
  _cuda_arch_property(source TARGET ${target} PROPERTY _EP_SOURCE_DIR)
  get_property(has_build TARGET ${target} PROPERTY _EP_BUILD_COMMAND SET)
  get_property(has_install TARGET ${target} PROPERTY _EP_INSTALL_COMMAND SET)
  set(steps "")
  foreach(step IN ITEMS CONFIGURE BUILD INSTALL)
    _cuda_arch_property(command TARGET ${target} PROPERTY _EP_${step}_COMMAND)
    string(APPEND steps "${command}")
  endforeach()
  string(TOLOWER "${arguments}" arguments)
  string(
    REGEX REPLACE "[^;]*(cuda[^;]*=(off|false|no|0)|(without|disable)-cuda)(;|$)" "" arguments
                  "${arguments}"
  )
  string(REGEX REPLACE "[][*?]" "[\\0]" folder "${source}")
  file(GLOB entries "${folder}/*")
  if(has_build AND has_install AND steps STREQUAL "")
    set(holds no) # it is only fetched
  elseif(arguments MATCHES "(^|[; ])-[^;=/]*cuda|nvcc")
    set(holds yes)
  elseif(NOT entries)
    set(holds maybe)
  else()
    set(holds no)
    file(GLOB_RECURSE files "${folder}/*.cu" "${folder}/CMakeLists.txt")
    foreach(file IN LISTS files)
      _cuda_arch_project_text(text "${file}")
      if(file MATCHES "\\.cu$" OR text MATCHES "CUDA|nvcc")
        set(holds yes)
        break()
      endif()
    endforeach()
  endif()
  set(${out} ${holds} PARENT_SCOPE)
endfunction()

# Notes an external project if it could hold CUDA code. In a build that has not `found_nvcc`, that
# takes some evidence.
function(_cuda_arch_check_external target found_nvcc force)
  set(arguments "")
  foreach(
    key IN ITEMS CMAKE_CACHE_DEFAULT_ARGS CMAKE_CACHE_ARGS CMAKE_ARGS CONFIGURE_COMMAND
                 BUILD_COMMAND
  )
    _cuda_arch_property(more TARGET ${target} PROPERTY _EP_${key})
    string(APPEND arguments ";${more}")
  endforeach()
  _cuda_arch_external_holds_cuda(holds ${target} "${arguments}")
  if(holds STREQUAL "no" OR (holds STREQUAL "maybe" AND NOT found_nvcc))
    return()
  endif()

  set(settings "")
  string(REGEX MATCH "CUDA[A-Z_:]*=OFF" turned_off "${arguments}") # the list may then be of no use
  set(given "^.*;-D;?CMAKE_CUDA_ARCHITECTURES(:[A-Z]+)?=([1-9][^;]*(;[1-9][^;]*)*)")
  if(NOT turned_off AND arguments MATCHES "${given}")
    string(REGEX MATCHALL "[0-9]+[af]?(-real|-virtual)?" entries "${CMAKE_MATCH_2}")
    _cuda_arch_compile_settings(settings "${entries}" "" object "")
  endif()
  set(why "ExternalProject builds <>")
  if(force)
    string(APPEND why ", and that is not forced")
  endif()
  get_target_property(directory ${target} BINARY_DIR)
  _cuda_arch_add_sign(external ${target} "${why}" ${target} "${directory}" "${settings}")
endfunction()

# The same for all external projects of some directories.
function(_cuda_arch_check_external_projects directories found_nvcc force)
  _cuda_arch_targets_in(targets "${directories}")
  foreach(target IN LISTS targets)
    get_target_property(external ${target} _EP_IS_EXTERNAL_PROJECT)
    if(external)
      _cuda_arch_check_external(${target} ${found_nvcc} "${force}")
    endif()
  endforeach()
endfunction()
