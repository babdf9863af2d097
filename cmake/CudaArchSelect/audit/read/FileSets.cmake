# File sets of the type SOURCES, which CMake has from 4.4.

_cuda_arch_use(audit/read/Options)

# The names, as _cuda_arch_cuda_sources takes them, in a target's own sets; with the `prefix`
# INTERFACE_, in those that it hands on.
function(_cuda_arch_file_set_sources out target prefix config)
  set(all "")
  _cuda_arch_property(sets TARGET ${target} PROPERTY ${prefix}SOURCE_SETS)
  get_target_property(base ${target} SOURCE_DIR)
  _cuda_arch_escape(base "${base}")
  foreach(set IN LISTS sets)
    _cuda_arch_property(files FILE_SET ${set} TARGET ${target} PROPERTY ${prefix}SOURCES)
    _cuda_arch_property(language FILE_SET ${set} TARGET ${target} PROPERTY LANGUAGE)
    _cuda_arch_property(options FILE_SET ${set} TARGET ${target} PROPERTY ${prefix}COMPILE_OPTIONS)
    _cuda_arch_option_items(items "${options}" "${config}" CUDA)
    _cuda_arch_escape(items "${items}")
    _cuda_arch_source_names(names "${files}" "${config}")
    foreach(name IN LISTS names)
      if(name MATCHES "^[^?]")
        cmake_path(ABSOLUTE_PATH name BASE_DIRECTORY "${base}")
      endif()
      list(APPEND all "${name}|${language}|${items}")
    endforeach()
  endforeach()
  set(${out} "${all}" PARENT_SCOPE)
endfunction()
