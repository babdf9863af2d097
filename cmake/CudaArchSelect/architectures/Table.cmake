# Reading compatibility.json. In code a capability is a number, 86; the table and people write 8.6.

# The value at a path of keys, or "".
function(_cuda_arch_fact out)
  _cuda_arch_table_member(value compatibility ${ARGN})
  set(${out} "${value}" PARENT_SCOPE)
endfunction()

# The keys of "capabilities" or "toolkits", ascending.
function(_cuda_arch_table_keys out section)
  _cuda_arch_fact(text ${section})
  string(REGEX MATCHALL "\"[0-9]+\\.[0-9]\" *:" keys "${text}")
  list(TRANSFORM keys REPLACE "[\" :]" "")
  list(SORT keys COMPARE NATURAL)
  set(${out} "${keys}" PARENT_SCOPE)
endfunction()

# Every capability in the table, ascending.
function(_cuda_arch_capabilities out)
  _cuda_arch_table_keys(keys capabilities)
  string(REPLACE "." "" keys "${keys}")
  set(${out} "${keys}" PARENT_SCOPE)
endfunction()

# 86 becomes 8.6, and 90a 9.0a; likewise each element of a list.
function(_cuda_arch_dotted out architectures)
  list(TRANSFORM architectures REPLACE "([0-9])([af]?)$" ".\\1\\2")
  set(${out} "${architectures}" PARENT_SCOPE)
endfunction()

# A fact about a capability, or "".
function(_cuda_arch_capability out cc)
  set(value "")
  if(cc MATCHES "^(.+)(.)$")
    _cuda_arch_table_member(
      value compatibility capabilities ${CMAKE_MATCH_1}.${CMAKE_MATCH_2} ${ARGN}
    )
  endif()
  set(${out} "${value}" PARENT_SCOPE)
endfunction()

# The capability whose code this one takes: itself, but 2.0 for 2.1.
function(_cuda_arch_builds_as out cc)
  _cuda_arch_capability(other ${cc} builds_as)
  if(other)
    string(REPLACE "." "" cc "${other}")
  endif()
  set(${out} ${cc} PARENT_SCOPE)
endfunction()

# "<capability>=<value>" for each capability that has a text under a key. One search of the table is
# far quicker than a look-up for each.
function(_cuda_arch_capabilities_with out key)
  _cuda_arch_fact(text capabilities)
  set(earlier "[^{}]*({[^{}]*}[^{}]*)*") # its members before that one
  string(REGEX MATCHALL "[0-9.]+\" *: *{${earlier}\"${key}\" *: *\"[^\"]*" pairs "${text}")
  list(TRANSFORM pairs REPLACE "\".*\"" "=")
  set(${out} "${pairs}" PARENT_SCOPE)
endfunction()

# The architecture that a toolkit builds when it is given none, or "" if the table lacks it.
function(_cuda_arch_table_default out version)
  _cuda_arch_fact(default toolkits ${version} default)
  string(REPLACE "." "" default "${default}")
  set(${out} "${default}" PARENT_SCOPE)
endfunction()

# The same for a toolkit record, with its lowest architecture standing in for an unknown default.
function(_cuda_arch_toolkit_default out toolkit)
  _cuda_arch_table_default(default ${${toolkit}.version})
  if(NOT default IN_LIST ${toolkit}.architectures)
    list(GET ${toolkit}.architectures 0 default)
  endif()
  set(${out} ${default} PARENT_SCOPE)
endfunction()

# The toolkit record for a version that need not be installed.
function(_cuda_arch_table_toolkit out version)
  set(architectures "")
  _cuda_arch_capabilities(all)
  foreach(cc IN LISTS all)
    _cuda_arch_capability(first ${cc} first)
    _cuda_arch_capability(last ${cc} last)
    _cuda_arch_builds_as(own ${cc})
    if(version VERSION_LESS first OR (last AND version VERSION_GREATER last) OR NOT own EQUAL cc)
      continue()
    endif()
    list(APPEND architectures ${cc})
    foreach(suffix IN ITEMS a f)
      _cuda_arch_capability(first ${cc} variants ${suffix})
      if(first AND version VERSION_GREATER_EQUAL first)
        list(APPEND architectures ${cc}${suffix})
      endif()
    endforeach()
  endforeach()
  _cuda_arch_return_variables(${out} version architectures)
  set(${out}.compiler "" PARENT_SCOPE)
  set(${out}.clang "" PARENT_SCOPE)
  set(${out}.legacy FALSE PARENT_SCOPE)
endfunction()

# The CUDA version that a desktop driver number stands for. Past the table it is a lower bound,
# marked "13.5+"; below the table it is "".
function(_cuda_arch_driver_level out number)
  string(REGEX MATCH "^[0-9]+" branch "${number}")
  _cuda_arch_table_keys(versions toolkits)
  list(REVERSE versions)
  list(GET versions 0 newest)
  set(${out} "" PARENT_SCOPE)
  foreach(version IN LISTS versions)
    _cuda_arch_fact(first toolkits ${version} driver)
    if(branch GREATER_EQUAL first)
      if(version STREQUAL newest AND branch GREATER first)
        string(APPEND version "+")
      endif()
      set(${out} "${version}" PARENT_SCOPE)
      break()
    endif()
  endforeach()
endfunction()

# The newest host compiler of a kind that a CUDA version is sure to accept, or "". Where the table
# lacks its limit, that of an earlier version holds: no toolkit has lowered one.
function(_cuda_arch_safe_host out version kind)
  _cuda_arch_table_keys(known toolkits)
  list(REVERSE known)
  set(limit "")
  foreach(earlier IN LISTS known)
    if(limit STREQUAL "" AND earlier VERSION_LESS_EQUAL version)
      _cuda_arch_fact(limit toolkits ${earlier} hosts ${kind})
    endif()
  endforeach()
  set(${out} "${limit}" PARENT_SCOPE)
endfunction()

# The number that a driver must reach to run the SASS of later toolkits of its major version, or "".
# Only Windows has drivers whose number goes past that of their branch.
function(_cuda_arch_later_minors_need out level number)
  _cuda_arch_fact(branch toolkits ${level} driver)
  set(key later_minors_need)
  if(number MATCHES "^([0-9]+)" AND CMAKE_MATCH_1 GREATER branch)
    set(key later_minors_need_on_windows)
  endif()
  _cuda_arch_fact(needed toolkits ${level} ${key})
  set(${out} "${needed}" PARENT_SCOPE)
endfunction()

# The lowest CUDA version of a driver that runs a toolkit's SASS.
function(_cuda_arch_level_needed out version)
  _cuda_arch_fact(since since minor_compatibility)
  if(version VERSION_GREATER_EQUAL since)
    string(REGEX REPLACE "\\..*" ".0" version "${version}")
  endif()
  set(${out} "${version}" PARENT_SCOPE)
endfunction()
