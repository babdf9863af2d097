# Imported libraries that only their own directory can see. What they hand on is noted as that
# directory ends, since the audit runs in the top one.

_cuda_arch_use(support/Scope support/Text audit/Directories)

# Notes the libraries that are imported under some names in the current directory. Where several
# have one name, what they differ in is behind an unknown condition.
function(_cuda_arch_note_imports names)
  foreach(name IN LISTS names)
    get_property(known GLOBAL PROPERTY _cuda_arch_import.${name} SET)
    get_target_property(global ${name} IMPORTED_GLOBAL)
    if(global AND NOT known)
      continue()
    endif()
    set_property(GLOBAL PROPERTY _cuda_arch_import.${name} TRUE)
    foreach(key IN ITEMS COMPILE_OPTIONS LINK_OPTIONS SOURCES LINK_LIBRARIES LINK_LIBRARIES_DIRECT)
      _cuda_arch_property(value TARGET ${name} PROPERTY INTERFACE_${key})
      _cuda_arch_property(earlier GLOBAL PROPERTY _cuda_arch_import.${name}.INTERFACE_${key})
      if(known AND NOT value STREQUAL earlier)
        set(value "$<?:${earlier};${value}>")
      endif()
      set_property(GLOBAL PROPERTY _cuda_arch_import.${name}.INTERFACE_${key} "${value}")
    endforeach()
  endforeach()
endfunction()

# Completes the notes, once: with the top directory's targets that share a name with such a library,
# and with the libraries of directories whose end was not seen.
function(_cuda_arch_finish_imports)
  get_property(finished GLOBAL PROPERTY _cuda_arch_imports_finished SET)
  if(finished)
    return()
  endif()
  set_property(GLOBAL PROPERTY _cuda_arch_imports_finished TRUE)
  _cuda_arch_all_directories(directories)
  list(POP_FRONT directories)
  foreach(directory IN LISTS directories)
    _cuda_arch_unescape(directory "${directory}")
    get_directory_property(names DIRECTORY "${directory}" IMPORTED_TARGETS)
    list(FILTER names EXCLUDE REGEX "^(CUDA|Threads|OpenMP)::")
    foreach(name IN LISTS names)
      get_property(known GLOBAL PROPERTY _cuda_arch_import.${name} SET)
      if(known AND TARGET ${name})
        _cuda_arch_note_imports(${name})
      elseif(NOT known AND NOT TARGET ${name})
        set_property(GLOBAL PROPERTY _cuda_arch_import.${name} TRUE)
        set_property(GLOBAL PROPERTY _cuda_arch_import.${name}.INTERFACE_LINK_LIBRARIES unseen::)
      endif()
    endforeach()
  endforeach()
endfunction()

# Whether a name is that of a target anywhere in the build: 1 or 0.
function(_cuda_arch_is_library out name)
  get_property(known GLOBAL PROPERTY "_cuda_arch_import.${name}" SET)
  if(TARGET "${name}")
    set(known 1)
  endif()
  set(${out} ${known} PARENT_SCOPE)
endfunction()

# A property of a target, wherever that is, or "".
function(_cuda_arch_library_property out library name)
  get_property(_cuda_arch_value GLOBAL PROPERTY _cuda_arch_import.${library}.${name})
  if(NOT _cuda_arch_value AND TARGET ${library})
    get_property(_cuda_arch_value TARGET ${library} PROPERTY ${name})
  endif()
  set(${out} "${_cuda_arch_value}" PARENT_SCOPE)
endfunction()
