# The product's own files, and those that it writes.

# The absolute path of a file, given its path from the root of the product.
function(_cuda_arch_own_path out relative)
  cmake_path(SET path NORMALIZE "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../../../${relative}")
  set(${out} "${path}" PARENT_SCOPE)
endfunction()

# Replaces a file in one step, and only if its text differs, so that nothing is rebuilt for it.
function(_cuda_arch_write file text)
  if(EXISTS "${file}")
    file(READ "${file}" old)
    if(old STREQUAL text)
      return()
    endif()
  endif()
  string(RANDOM LENGTH 12 unique) # another configure may be writing the same file
  file(WRITE "${file}.${unique}" "${text}")
  file(RENAME "${file}.${unique}" "${file}")
endfunction()

# A path as messages show it: from the source folder, if it is in there.
function(_cuda_arch_short_path out path)
  cmake_path(IS_PREFIX CMAKE_SOURCE_DIR "${path}" inside)
  if(inside)
    cmake_path(RELATIVE_PATH path BASE_DIRECTORY "${CMAKE_SOURCE_DIR}")
  endif()
  set(${out} "${path}" PARENT_SCOPE)
endfunction()
