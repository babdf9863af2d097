# Apply: what include(CudaArchSelect) does, and when.
#
# Until CUDA is being enabled the toolchain file is unread and the compiler unknown, so an early
# include only arranges for Hook.cmake to run. These directory variables carry the state:
#
# _cuda_arch_owner          the outermost directory that includes the module; its settings count
# _cuda_arch_project_list   the project's own list, from before we replaced it
# _cuda_arch_assigned       what we last put in CMAKE_CUDA_ARCHITECTURES
# _cuda_arch_decision       the decision in force
# _cuda_arch_settings       the project's settings when it was made
# _cuda_arch_chained_hook   the file that Hook.cmake displaced

# Sets the variables above, and CMAKE_CUDA_ARCHITECTURES, in the caller's scope.
function(_cuda_arch_apply)
  _cuda_arch_project_variable(project_list)
  _cuda_arch_decide(decision TRUE)
  _cuda_arch_load(${decision})
  _cuda_arch_answer(answer cmake)
  if(NOT DEFINED CACHE{CMAKE_CUDA_ARCHITECTURES} AND project_list STREQUAL "")
    # CMake would have cached its default, and directories that do not include us rely on it.
    _cuda_arch_toolkit_default(default)
    _cuda_arch_disown_cache(${default})
  endif()
  _cuda_arch_keep_cache()
  _cuda_arch_project_settings(settings "${_cuda_arch_owner}")
  set(_cuda_arch_settings "${settings}" PARENT_SCOPE)
  set(_cuda_arch_project_list "${project_list}" PARENT_SCOPE)
  set(_cuda_arch_assigned "${answer}" PARENT_SCOPE)
  set(_cuda_arch_decision ${decision} PARENT_SCOPE)
  set(CMAKE_CUDA_ARCHITECTURES "${answer}" PARENT_SCOPE)
endfunction()

# Arranges for _cuda_arch_apply to run once the CUDA compiler is identified.
function(_cuda_arch_postpone)
  set(hook "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/Hook.cmake")
  if(NOT "${CMAKE_USER_MAKE_RULES_OVERRIDE_CUDA}" STREQUAL hook)
    if(CMAKE_USER_MAKE_RULES_OVERRIDE_CUDA)
      set(chained "${CMAKE_USER_MAKE_RULES_OVERRIDE_CUDA}")
      if(EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/${chained}")
        string(PREPEND chained "${CMAKE_CURRENT_SOURCE_DIR}/")
      endif()
      set(_cuda_arch_chained_hook "${chained}" PARENT_SCOPE)
      list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES _cuda_arch_chained_hook)
      set(
        CMAKE_TRY_COMPILE_PLATFORM_VARIABLES
        "${CMAKE_TRY_COMPILE_PLATFORM_VARIABLES}"
        PARENT_SCOPE
      )
    endif()
    set(CMAKE_USER_MAKE_RULES_OVERRIDE_CUDA "${hook}" PARENT_SCOPE)
  endif()

  # CMake checks the list before the hook runs: its spelling, and before 3.24 that it builds. A list
  # that is sure to pass stays in view for the project; otherwise a placeholder stands in.
  set(suffix "")
  if(CMAKE_VERSION VERSION_GREATER_EQUAL 4.0.2)
    set(suffix "[af]?")
  elseif(CMAKE_VERSION VERSION_GREATER_EQUAL 3.25)
    set(suffix "a?")
  endif()
  set(entries "${CMAKE_CUDA_ARCHITECTURES}")
  string(REGEX REPLACE "^(all|all-major|native)$" "fine" entries "${entries}")
  list(TRANSFORM entries REPLACE "^[1-9][0-9]+${suffix}(-real|-virtual)?$" "fine")
  list(REMOVE_DUPLICATES entries)
  if(NOT entries STREQUAL "fine" OR CMAKE_VERSION VERSION_LESS 3.24)
    _cuda_arch_project_variable(project_list)
    set(_cuda_arch_project_list "${project_list}" PARENT_SCOPE)
    set(CMAKE_CUDA_ARCHITECTURES CudaArchSelect-NOTFOUND PARENT_SCOPE)
  endif()
endfunction()
