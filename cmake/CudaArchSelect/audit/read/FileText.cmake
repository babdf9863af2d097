# The text of one of a project's CMake files.

# The text of a file without its comments, read once. One that CMake wrote for a package has none.
function(_cuda_arch_project_text out file)
  _cuda_arch_property(text GLOBAL PROPERTY "_cuda_arch_text.${file}")
  if(text STREQUAL "" AND EXISTS "${file}" AND NOT IS_DIRECTORY "${file}")
    file(READ "${file}" text)
    if(text MATCHES "^[-#\r\n ]*Generated (by )?CMake")
      set(text "")
    endif()
    if(text MATCHES "#")
      string(REGEX REPLACE "#\\[=*\\[[^]]*(][^]=][^]]*)*]=*]" "" text "${text}")
      # A # that has quotes on both sides may be within them.
      string(REGEX REPLACE "(\n[^\n\"#]*)#[^\n]*" "\\1" text "\n${text}")
      string(REGEX REPLACE "#[^\n\"]*\n" "\n" text "${text}\n")
    endif()
    string(PREPEND text "\n")
    set_property(GLOBAL PROPERTY "_cuda_arch_text.${file}" "${text}")
  endif()
  set(${out} "${text}" PARENT_SCOPE)
endfunction()

# Notes the top directory's variables that those of the audit's own functions are about to hide.
function(_cuda_arch_note_top_variables)
  # cmake-lint: disable=C0103
  get_directory_property(_cuda_arch_names VARIABLES)
  list(FILTER _cuda_arch_names INCLUDE REGEX "^[a-z][a-z_]*$")
  foreach(_cuda_arch_name IN LISTS _cuda_arch_names)
    set_property(GLOBAL PROPERTY _cuda_arch_top.${_cuda_arch_name} "${${_cuda_arch_name}}")
  endforeach()
endfunction()

# Some text of a file, with the values that its variables have at the end of a directory. Those that
# have none there, as a function's would not, stay as they are.
function(_cuda_arch_expand_references out text file directory)
  string(REGEX MATCHALL "\\\${[A-Za-z0-9_]+}" references "${text}")
  foreach(reference IN LISTS references)
    string(REGEX MATCH "[A-Za-z0-9_]+" name "${reference}")
    _cuda_arch_variable(value ${name} "${directory}")
    if(name STREQUAL "CMAKE_CURRENT_LIST_DIR")
      cmake_path(GET file PARENT_PATH value)
    elseif(directory STREQUAL CMAKE_BINARY_DIR AND name MATCHES "^([a-z][a-z_]*|ARG[CNV][0-9]*)$")
      _cuda_arch_property(value GLOBAL PROPERTY _cuda_arch_top.${name})
    endif()
    if(NOT value STREQUAL "")
      string(REPLACE "${reference}" "${value}" text "${text}")
    endif()
  endforeach()
  set(${out} "${text}" PARENT_SCOPE)
endfunction()
