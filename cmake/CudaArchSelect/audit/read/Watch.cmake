# Seeing which files run, and when a directory ends. CMake sets CMAKE_CURRENT_LIST_DIR as it enters
# a file and as it leaves one; it refuses a watch on CMAKE_CURRENT_LIST_FILE.
#
# Should the watch be lost, files are found by their include() lines, and the libraries that a
# subdirectory imported, and the second use of a source folder, are "not checked".

# The callback of that watch.
function(_cuda_arch_watch_files name access value file stack)
  if(access STREQUAL "MODIFIED_ACCESS")
    if(NOT stack MATCHES "/cmake(/CudaArchSelect|-[0-9.]+/Modules)/[^;]+$") # as most are
      _cuda_arch_note_file("${file}" "${stack}")
    endif()
  endif()
endfunction()

# Adds a line for a file to the directory property _cuda_arch_ran. As a directory ends, one for its
# binary directory goes to the global property _cuda_arch_uses.<its source directory>.
function(_cuda_arch_note_file file stack)
  string(REGEX MATCH "[^;]+$" leaving "${stack}")
  if(file STREQUAL leaving)
    set_property(DIRECTORY APPEND_STRING PROPERTY _cuda_arch_ran "${file}\n")
  elseif(file AND leaving STREQUAL "${CMAKE_CURRENT_SOURCE_DIR}/CMakeLists.txt")
    set(uses "_cuda_arch_uses.${CMAKE_CURRENT_SOURCE_DIR}")
    set_property(GLOBAL APPEND_STRING PROPERTY "${uses}" "${CMAKE_CURRENT_BINARY_DIR}\n")
    get_directory_property(names IMPORTED_TARGETS)
    list(FILTER names EXCLUDE REGEX "^(CUDA|Threads|OpenMP)::")
    if(names)
      _cuda_arch_use(audit/read/Imports)
      _cuda_arch_note_imports("${names}")
    endif()
  else() # an empty line shows that the watch works
    set_property(DIRECTORY APPEND_STRING PROPERTY _cuda_arch_ran "\n")
  endif()
endfunction()

# Whether the build has found nvcc in any way, as by find_program, or names it. Without the CUDA
# language it may still drive C++ targets or custom commands.
function(_cuda_arch_has_found_nvcc out)
  get_property(_cuda_arch_languages GLOBAL PROPERTY ENABLED_LANGUAGES)
  set(${out} TRUE PARENT_SCOPE)
  if("CUDA" IN_LIST _cuda_arch_languages OR CUDA_NVCC_EXECUTABLE OR CUDAToolkit_NVCC_EXECUTABLE)
    return()
  endif()
  get_cmake_property(names CACHE_VARIABLES)
  list(FILTER names INCLUDE REGEX "^[A-Za-z0-9_]+$")
  foreach(name IN LISTS names)
    if("$CACHE{${name}}" MATCHES "/nvcc(\\.exe|_wrapper)?$")
      return()
    endif()
  endforeach()
  _cuda_arch_find_anywhere(
    file "(add_custom_[a-z]+|find_program|set) *\\([^)]*[ \t\n/\"]nvcc[ \t\r\n\")]"
  )
  string(COMPARE NOTEQUAL "${file}" "" named)
  set(${out} ${named} PARENT_SCOPE)
endfunction()
