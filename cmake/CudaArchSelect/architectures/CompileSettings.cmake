# What the compiler is told about architectures for some sources, encoded as one element of a list:
#
# entries   the CUDA_ARCHITECTURES property
# flags     the flags that bear on device code; see CompilerFlags.cmake
# output    object, or ptx, cubin, optix or fatbin; lto for an object that is optimised when linked,
#           and impossible for other output that asks for that
# unread    why there may be more flags: see _cuda_arch_why_unread

# Makes compile settings.
function(_cuda_arch_compile_settings out entries flags output unread)
  list(REMOVE_DUPLICATES unread)
  foreach(field IN ITEMS entries flags unread)
    _cuda_arch_escape(${field} "${${field}}")
  endforeach()
  set(${out} "${entries}|${flags}|${output}|${unread}" PARENT_SCOPE)
endfunction()

# The fields of compile settings, the entries if they are `numbers`, and those of the flags that
# are `naming` architectures, but for the one that CMake makes of `all` or `native`.
function(_cuda_arch_settings_fields out settings)
  string(REPLACE "|" ";" values "${settings}||||")
  list(POP_FRONT values entries flags output unread)
  foreach(field IN ITEMS entries flags unread)
    _cuda_arch_unescape(${field} "${${field}}")
  endforeach()
  set(naming "${flags}")
  list(FILTER naming INCLUDE REGEX "^(-arch|-code|-gencode|--offload-arch|stray)=")
  list(REMOVE_ITEM naming "-arch=${entries}")
  set(numbers "")
  if(entries MATCHES "^;*[1-9]")
    set(numbers "${entries}")
    list(REMOVE_ITEM numbers "")
  endif()
  _cuda_arch_return_variables(${out} entries flags output unread naming numbers)
endfunction()

# The compile settings that build all that the naming flags of several commands do.
function(_cuda_arch_joint_settings out flags)
  set(additive "-gencode=arch=compute_\\2,code=%5B\\1_\\2,compute_\\2%5D")
  list(TRANSFORM flags REPLACE "^-arch=(sm|compute)_(.+)$" "${additive}")
  list(TRANSFORM flags REPLACE "^-code=(sm|compute)_([0-9]+[af]?)$" "${additive}")
  _cuda_arch_compile_settings(settings "" "${flags}" object "")
  set(${out} "${settings}" PARENT_SCOPE)
endfunction()

# Compile settings with other reasons why flags are `unread`.
function(_cuda_arch_with_unread out settings unread)
  list(REMOVE_DUPLICATES unread)
  _cuda_arch_escape(unread "${unread}")
  string(REGEX MATCH "^.*[|]" settings "${settings}")
  set(${out} "${settings}${unread}" PARENT_SCOPE)
endfunction()

# Whether compile settings make objects for a list of numbers, with no flags, read or unread.
function(_cuda_arch_is_only_list out settings entries)
  string(REPLACE ";" "%3B" entries "${entries}")
  set(${out} FALSE PARENT_SCOPE)
  if(entries MATCHES "^[0-9]" AND settings STREQUAL "${entries}||object|")
    set(${out} TRUE PARENT_SCOPE)
  endif()
endfunction()

# Whether some text may hold such flags, and so is worth a closer look.
function(_cuda_arch_may_matter out text)
  set(flags "(sm|compute|lto)_[0-9$]|-arch|-code|gencode|compress|include-ptx|offload-|fatbin")
  string(APPEND flags "|-optf|options-file|-dlto|-(ptx|cubin|optix-ir|dc)($|[ ;>])|rdc|device-c")
  set(${out} FALSE PARENT_SCOPE)
  if(text MATCHES "${flags}|-concat|-tile|-simt|_PROPERTY:|(^|[ ;:])([?@`]|[$]+[({A-Za-z])")
    set(${out} TRUE PARENT_SCOPE)
  endif()
endfunction()
