# What libraries hand on for compiling.

_cuda_arch_use(audit/read/Imports audit/read/Options)

# What a library hands on for compiling: the items of its options, "source:<path>" for each of its
# sources, and "cxx:<flag>" for each architecture flag that C++ sources get.
function(_cuda_arch_compile_usage out library config)
  set(items "")
  _cuda_arch_library_property(options ${library} INTERFACE_COMPILE_OPTIONS)
  _cuda_arch_library_property(sources ${library} INTERFACE_SOURCES)
  if(options)
    _cuda_arch_option_items(items "${options}" "${config}" CUDA)
    _cuda_arch_cxx_flags(flags "${options}" "${config}")
    list(TRANSFORM flags PREPEND cxx:)
    list(APPEND items ${flags})
  endif()
  if(sources OR CMAKE_VERSION VERSION_GREATER_EQUAL 4.4)
    _cuda_arch_target_sources(names ${library} INTERFACE_ "${sources}" "${config}")
    list(FILTER names EXCLUDE REGEX "\\.(h|hh|hpp|hxx|cuh|inl|natvis)$")
    list(TRANSFORM names PREPEND source:)
    list(APPEND items ${names})
  endif()
  set(${out} "${items}" PARENT_SCOPE)
endfunction()
