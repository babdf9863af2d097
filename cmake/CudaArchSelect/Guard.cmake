# cuda_arch_guard: generating the run-time guard from templates/guard.

# Adds the guard's files to a target. They are written at the end, when its list is final.
function(_cuda_arch_add_guard target)
  if(NOT CMAKE_CUDA_COMPILER_LOADED)
    _cuda_arch_refuse(
      bad-input
      "cuda_arch_guard needs the CUDA language."
      "To fix: call enable_language(CUDA) before it."
    )
  endif()
  get_target_property(folder ${target} _cuda_arch_guard)
  if(folder)
    return()
  endif()
  get_target_property(binary ${target} BINARY_DIR)
  set(folder "${binary}/CMakeFiles/CudaArchSelect/guard-${target}")
  if(NOT EXISTS "${folder}/cuda_arch_guard.cu")
    file(WRITE "${folder}/cuda_arch_guard.cu" "")
  endif()
  target_sources(${target} PRIVATE "${folder}/cuda_arch_guard.cu")
  target_include_directories(${target} BEFORE PRIVATE "${folder}")
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES ${CMAKE_DL_LIBS})
  set_property(TARGET ${target} PROPERTY _cuda_arch_guard "${folder}")
  _cuda_arch_finish_later(_cuda_arch_write_guard ${target})
endfunction()

# Writes a target's guard for the code that it is really compiled for.
function(_cuda_arch_write_guard target)
  _cuda_arch_need(Parse Survey Recipe)
  get_target_property(folder ${target} _cuda_arch_guard)
  get_target_property(directory ${target} BINARY_DIR)
  _cuda_arch_property(inherited TARGET ${target} PROPERTY _cuda_arch_inherited)
  set(config "${CMAKE_BUILD_TYPE}")
  set(cuda_enabled TRUE)
  _cuda_arch_directory_flags(directory_flags)
  _cuda_arch_recipes(recipe ${target} "${folder}/cuda_arch_guard.cu")
  list(GET recipe 0 recipe)
  _cuda_arch_read_recipe("${recipe}")

  set(entries "")
  set(variant_ plain)
  set(variant_f family)
  set(variant_a specific)
  set(kind_real sass)
  set(kind_virtual ptx)
  foreach(code IN LISTS codes)
    _cuda_arch_code_fields(${code})
    list(
      APPEND entries
      "{${code_number}, Variant::${variant_${code_suffix}}, Kind::${kind_${code_kind}}}"
    )
  endforeach()
  list(LENGTH entries count)
  list(JOIN entries ", " entries)
  _cuda_arch_spell(spelled "${codes}")
  _cuda_arch_describe_codes(words "${codes}")
  if(count EQUAL 0)
    set(entries "{}")
    set(words "architectures not known")
  endif()

  _cuda_arch_level_needed(level ${toolkit_version})
  _cuda_arch_describe_level(driver_for_sass ${level} "")
  _cuda_arch_describe_level(driver_for_ptx ${toolkit_version} "")
  string(MD5 hash "${PROJECT_NAME} ${target} ${codes}")
  string(SUBSTRING ${hash} 0 12 hash)
  set(scope guard_${hash})
  cmake_path(SET root NORMALIZE "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../..")
  cmake_path(APPEND root detect/probe OUTPUT_VARIABLE probe)
  configure_file("${root}/templates/guard/guard.hpp.in" "${folder}/cuda_arch/guard.hpp" @ONLY)
  configure_file("${root}/templates/guard/guard.cu.in" "${folder}/cuda_arch_guard.cu" @ONLY)
endfunction()
