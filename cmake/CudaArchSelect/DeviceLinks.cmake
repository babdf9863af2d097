# The audit of separable compilation, where the target that links decides which code is kept. That
# target may be anywhere in the build, also in a parent that never included the module.

# Groups the targets of `directory` that link separable device code.
function(_cuda_arch_group_links)
  get_directory_property(targets DIRECTORY "${directory}" BUILDSYSTEM_TARGETS)
  get_directory_property(planned DIRECTORY "${directory}" DEFINITION _cuda_arch_assigned)
  get_directory_property(decision DIRECTORY "${directory}" DEFINITION _cuda_arch_decision)
  if(NOT decision)
    _cuda_arch_property(decisions GLOBAL PROPERTY _cuda_arch_decisions)
    list(GET decisions 0 decision)
  endif()
  _cuda_arch_escape(planned "${planned}")
  _cuda_arch_directory_flags(directory_flags)
  foreach(target IN LISTS targets)
    _cuda_arch_property(own GLOBAL PROPERTY _cuda_arch_separable_${target})
    string(REGEX MATCHALL "[^ ]*[|][^ ]*" linked "${own} ${_cuda_arch_received_${target}}")
    if(linked)
      _cuda_arch_link_recipe(recipe ${target})
      list(REMOVE_DUPLICATES linked)
      string(REPLACE "%20" " " linked "${linked}")
      if(recipe AND NOT (recipe STREQUAL linked AND (own OR recipe STREQUAL "${planned}|")))
        _cuda_arch_enter(${target} ${decision} link "${recipe}" "${linked}")
      endif()
    endif()
  endforeach()
endfunction()

# Groups every target that links the code of the `separable` ones.
function(_cuda_arch_audit_device_links separable)
  _cuda_arch_escape(top "${CMAKE_BINARY_DIR}")
  _cuda_arch_directories_under(directories "${top}")
  _cuda_arch_targets_in(targets "${directories}")
  _cuda_arch_link_closure(closure "${targets}")
  _cuda_arch_inherit(_cuda_arch_link_flags_ INTERFACE_LINK_OPTIONS "${closure}")

  set(senders "")
  foreach(target IN LISTS separable)
    get_target_property(type ${target} TYPE)
    get_target_property(resolves ${target} CUDA_RESOLVE_DEVICE_SYMBOLS)
    if(type STREQUAL "OBJECT_LIBRARY" OR (type STREQUAL "STATIC_LIBRARY" AND NOT resolves))
      _cuda_arch_property(
        _cuda_arch_parcel_${target}
        GLOBAL
        PROPERTY
        _cuda_arch_separable_${target}
      )
      list(APPEND senders ${target})
    endif()
  endforeach()
  set(linking TRUE)
  _cuda_arch_deliver(_cuda_arch_received_ "${closure}" "${senders}")

  foreach(directory IN LISTS directories)
    _cuda_arch_unescape(directory "${directory}")
    get_directory_property(enabled DIRECTORY "${directory}" DEFINITION CMAKE_CUDA_COMPILER_LOADED)
    if(enabled) # elsewhere CMake makes no device link step, and the linker says so
      _cuda_arch_group_links()
    endif()
  endforeach()
endfunction()
