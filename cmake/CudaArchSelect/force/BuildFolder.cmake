# What an existing build folder means for CUDA_ARCH_FORCE.
#
# Release 1.1 had a wrapper stand in for nvcc at <force folder>/<hash>/bin/nvcc, among links to the
# toolkit, with nvcc's own path in bin.txt. Such a folder is migrated, and is done once those files
# are gone. The old wrappers stay, as programs and other builds may still name them.

_cuda_arch_use(support/Shell force/Wrapper)

# The `file` in which CMake records the CUDA compiler, its `text`, and that `compiler` or "".
function(_cuda_arch_recorded_compiler out)
  set(file "${CMAKE_BINARY_DIR}/CMakeFiles/${CMAKE_VERSION}/CMakeCUDACompiler.cmake")
  set(text "")
  if(EXISTS "${file}")
    file(READ "${file}" text)
  endif()
  set(compiler "")
  if(text MATCHES "set\\(CMAKE_CUDA_COMPILER \"([^\"]+)\"\\)")
    set(compiler "${CMAKE_MATCH_1}")
  endif()
  _cuda_arch_return_variables(${out} file text compiler)
endfunction()

# Refuses another compiler than the build folder's, if the user has named one. CMake would delete
# the cache, and go on without CUDA_ARCH_FORCE.
function(_cuda_arch_refuse_compiler_change)
  _cuda_arch_recorded_compiler(recorded)
  _cuda_arch_cached(named CMAKE_CUDA_COMPILER)
  list(POP_FRONT named path)
  if(NOT path OR NOT recorded.compiler OR NOT EXISTS "${CMAKE_BINARY_DIR}/CMakeCache.txt")
    return()
  elseif(NOT IS_ABSOLUTE "${path}")
    find_program(_cuda_arch_named "${path}" NO_CACHE NO_CMAKE_FIND_ROOT_PATH)
    set(path "${_cuda_arch_named}")
  endif()
  file(TO_CMAKE_PATH "${path}" path)
  file(TO_CMAKE_PATH "${recorded.compiler}" was)
  if(NOT path STREQUAL was)
    _cuda_arch_shell_word(cache "${CMAKE_BINARY_DIR}/CMakeCache.txt")
    set(facts "Was      ${recorded.compiler}\nNow      ${path}")
    set(fix "To fix: run this, and then configure again with all of your settings")
    set(headline "A build folder cannot change its CUDA compiler.")
    _cuda_arch_say(error not-forced "${headline}" "${facts}" "${fix}" "    cmake -E rm ${cache}")
  endif()
endfunction()

# A text with the toolkit's paths in place of those of the old wrappers.
function(_cuda_arch_unwrapped out text)
  _cuda_arch_force_folder(folder)
  string(REGEX MATCHALL "/CudaArchSelect/force/[0-9a-f]+" homes "${text}")
  list(TRANSFORM homes REPLACE ".*/" "")
  foreach(home IN LISTS homes)
    if(EXISTS "${folder}/${home}/bin.txt")
      file(READ "${folder}/${home}/bin.txt" nvcc)
      cmake_path(GET nvcc PARENT_PATH bin)
      cmake_path(GET bin PARENT_PATH root)
      string(REPLACE "${folder}/${home}/bin" "${bin}" text "${text}")
      string(REPLACE "${folder}/${home}" "${root}" text "${text}")
    endif()
  endforeach()
  set(${out} "${text}" PARENT_SCOPE)
endfunction()

# Stops if any of some child builds has an old wrapper as its compiler. Given nvcc instead, CMake
# would drop that build's settings, its install prefix among them.
function(_cuda_arch_refuse_children caches)
  set(words "")
  foreach(cache IN LISTS caches)
    cmake_path(ABSOLUTE_PATH cache BASE_DIRECTORY "${CMAKE_BINARY_DIR}")
    if(EXISTS "${cache}")
      file(STRINGS "${cache}" lines ENCODING UTF-8 REGEX "^[^/#].*/CudaArchSelect/force/")
      _cuda_arch_unwrapped(unwrapped "${lines}")
      if(NOT unwrapped STREQUAL lines)
        _cuda_arch_shell_word(word "${cache}")
        string(APPEND words " ${word}")
      endif()
    endif()
  endforeach()
  if(words)
    message(
      # not _cuda_arch_tell, which would remove the report
      FATAL_ERROR
        "CudaArchSelect [not-forced]: "
        "A child build has the wrapper of release 1.1 as its compiler.\n"
        "  It would lose its settings when it is given nvcc itself.\n"
        "  To fix: note any setting that you changed in it by hand, run this, and configure again\n"
        "      cmake -E rm${words}\n"
    )
  endif()
endfunction()

# Puts the toolkit's paths back into the cache and CMake's record of the compiler, if 1.1 forced
# this folder. `out` says whether it did.
function(_cuda_arch_migrate_folder out)
  _cuda_arch_force_folder(folder)
  string(REGEX REPLACE "([[*?])" "[\\1]" top "${CMAKE_BINARY_DIR}") # as a pattern
  file(GLOB marks RELATIVE "${folder}" "${top}/CMakeFiles/CudaArchSelect/force/*/bin.txt")
  set(${out} FALSE PARENT_SCOPE)
  if(NOT marks)
    return()
  endif()
  file(GLOB_RECURSE caches RELATIVE "${CMAKE_BINARY_DIR}" "${top}/CMakeCache.txt")
  list(FILTER caches EXCLUDE REGEX "^CMakeCache.txt$|(^|/)CMakeFiles/")
  _cuda_arch_refuse_children("${caches}")

  get_directory_property(names CACHE_VARIABLES)
  foreach(name IN LISTS names)
    _cuda_arch_cached(value "${name}")
    if(value MATCHES "/CudaArchSelect/force/")
      _cuda_arch_unwrapped(value "${value}")
      set_property(CACHE "${name}" PROPERTY VALUE "${value}")
    endif()
  endforeach()
  _cuda_arch_recorded_compiler(recorded)
  _cuda_arch_unwrapped(text "${recorded.text}")
  if(NOT text STREQUAL recorded.text) # after a configure that failed
    _cuda_arch_write("${recorded.file}" "${text}")
  endif()
  set_property(GLOBAL PROPERTY _cuda_arch_old_marks ${marks} lent Unwrap.cmake)
  set(${out} TRUE PARENT_SCOPE)
endfunction()

# Ends a migration, once the external projects are known; their builds may lie anywhere.
function(_cuda_arch_end_migration)
  _cuda_arch_all_directories(directories)
  _cuda_arch_targets_in(targets "${directories}")
  set(caches "")
  foreach(target IN LISTS targets)
    get_target_property(child ${target} _EP_BINARY_DIR)
    if(child)
      list(APPEND caches "${child}/CMakeCache.txt")
    endif()
    if(child AND NOT EXISTS "${child}/CMakeCache.txt") # or Make would remake it with no settings
      get_target_property(stamps ${target} _EP_STAMP_DIR)
      file(REMOVE "${stamps}/${target}-configure")
    endif()
  endforeach()
  _cuda_arch_refuse_children("${caches}")
  if(CMAKE_CUDA_COMPILER MATCHES "/CudaArchSelect/force/") # read before a subdirectory's include
    set(headline "This configure still had the wrapper of release 1.1 as its compiler.")
    _cuda_arch_say(error not-forced "${headline}" "To fix: configure again.")
    _cuda_arch_tell()
  endif()
  _cuda_arch_force_folder(folder)
  _cuda_arch_property(marks GLOBAL PROPERTY _cuda_arch_old_marks)
  foreach(mark IN LISTS marks)
    file(REMOVE "${folder}/${mark}")
  endforeach()
endfunction()
