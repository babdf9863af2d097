# A toolkit that could be taken, encoded as one element of a list. Its fields are those of a toolkit
# record, and `home`, the real folder of its nvcc. One that is not installed has neither path.

# Makes an installation.
function(_cuda_arch_installation out version compiler home architectures)
  _cuda_arch_escape(compiler "${compiler}")
  _cuda_arch_escape(home "${home}")
  list(JOIN architectures "," architectures)
  set(${out} "${version}|${compiler}|${home}|${architectures}" PARENT_SCOPE)
endfunction()

# Makes one for a version that is not installed, from the table.
function(_cuda_arch_absent_installation out version)
  _cuda_arch_table_toolkit(toolkit ${version})
  list(JOIN toolkit.architectures "," architectures)
  set(${out} "${version}|||${architectures}" PARENT_SCOPE)
endfunction()

# The fields of an installation.
function(_cuda_arch_installation_fields out installation)
  string(REPLACE "|" ";" values "${installation}")
  list(POP_FRONT values toolkit.version compiler home architectures)
  _cuda_arch_unescape(toolkit.compiler "${compiler}")
  _cuda_arch_unescape(toolkit.home "${home}")
  string(REPLACE "," ";" toolkit.architectures "${architectures}")
  _cuda_arch_return(${out} toolkit version compiler home architectures)
  set(${out}.clang "" PARENT_SCOPE)
  set(${out}.legacy FALSE PARENT_SCOPE)
endfunction()

# The versions of installations, ascending.
function(_cuda_arch_installation_versions out installations)
  list(TRANSFORM installations REPLACE "[|].*" "")
  list(REMOVE_DUPLICATES installations)
  list(SORT installations COMPARE NATURAL)
  set(${out} "${installations}" PARENT_SCOPE)
endfunction()

# Those of the installations whose version is as `asked`, such as 12.9 or 12. Other text keeps all.
function(_cuda_arch_installations_of out installations asked)
  if(asked MATCHES "^[0-9]")
    string(REPLACE "." "\\." pattern ${asked})
    list(FILTER installations INCLUDE REGEX "^${pattern}[.|]")
  endif()
  set(${out} "${installations}" PARENT_SCOPE)
endfunction()
