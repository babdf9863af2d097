# What include(CudaArchSelect) does.
#
# Until CUDA is enabled the toolchain file may be unread and the compiler is unknown, so an early
# include sets no variable; Enabling.cmake comes back here at the right moment. From then on these
# directory variables carry the state:
#
# _cuda_arch_project_list   the project's own list, from before we replaced it
# _cuda_arch_assigned       what we last put in CMAKE_CUDA_ARCHITECTURES
# _cuda_arch_decision       the id of the decision in force
# _cuda_arch_settings       the project's settings when it was made

_cuda_arch_use(commands/Commands entry/Enabling entry/End)

# Whether the user had project() include the module, or a file that includes it.
function(_cuda_arch_is_injected out)
  _cuda_arch_variable(project PROJECT_NAME)
  set(${out} FALSE PARENT_SCOPE)
  foreach(name IN ITEMS TOP_LEVEL_INCLUDES INCLUDE INCLUDE_BEFORE)
    foreach(file IN LISTS CMAKE_PROJECT_${name} CMAKE_PROJECT_${project}_${name})
      cmake_path(GET file FILENAME text)
      cmake_path(ABSOLUTE_PATH file)
      if(EXISTS "${file}")
        file(READ "${file}" text)
      endif()
      if(text MATCHES "CudaArchSelect")
        set(${out} TRUE PARENT_SCOPE)
      endif()
    endforeach()
  endforeach()
endfunction()

# Takes charge of the current directory and those under it, unless a parent has.
function(_cuda_arch_adopt_directory)
  _cuda_arch_owner(owner)
  if(owner STREQUAL "")
    _cuda_arch_is_injected(injected)
    get_property(started GLOBAL PROPERTY _cuda_arch_owners SET)
    _cuda_arch_set_owner(${injected})
    if(NOT started)
      _cuda_arch_watch_enabling()
      _cuda_arch_schedule_audit()
    endif()
  endif()
  _cuda_arch_protect_cache_origin()
endfunction()

# Whether CUDA_ARCH_FORCE is yet to be looked at: it is given, or has left something behind.
function(_cuda_arch_is_force_due out)
  set(${out} FALSE PARENT_SCOPE)
  get_property(started GLOBAL PROPERTY _cuda_arch_force SET)
  _cuda_arch_exported(exported CUDA_ARCH_FORCE)
  _cuda_arch_cached(cached CUDA_ARCH_FORCE)
  set(folder "${CMAKE_BINARY_DIR}/CMakeFiles/CudaArchSelect/force")
  if(started)
    return()
  elseif(CUDA_ARCH_FORCE OR cached OR exported OR _cuda_arch_forced_tests OR EXISTS "${folder}")
    set(${out} TRUE PARENT_SCOPE)
  endif()
endfunction()

# Does what an include does, to the variables of the scope that calls it. NOW says that CUDA is
# being enabled, and NEW that the project has policy CMP0104.
#
# Copies of different versions meet here: each copy's entry file calls this function, as the first
# copy in the build defined it. Its name, and that it needs no arguments, must never change.
function(_cuda_arch_enter)
  get_property(in_try_compile GLOBAL PROPERTY IN_TRY_COMPILE)
  if(in_try_compile)
    return()
  elseif(NOT CMAKE_SCRIPT_MODE_FILE AND NOT "NOW" IN_LIST ARGN)
    _cuda_arch_adopt_directory()
    _cuda_arch_is_force_due(due)
    if(due)
      _cuda_arch_use(force/BuildFolder force/Force)
      _cuda_arch_start_force()
      _cuda_arch_tell()
      if(CMAKE_CUDA_COMPILER MATCHES "/CudaArchSelect/force/") # as release 1.1 may have left it
        _cuda_arch_unwrapped(CMAKE_CUDA_COMPILER "${CMAKE_CUDA_COMPILER}")
        set(CMAKE_CUDA_COMPILER "${CMAKE_CUDA_COMPILER}" PARENT_SCOPE)
      endif()
    endif()
    if(NOT CMAKE_CUDA_COMPILER_LOADED)
      return()
    endif()
  endif()

  _cuda_arch_project_variable(project_list)
  _cuda_arch_decide(id "" apply "${project_list}")
  _cuda_arch_load(decision "${id}")
  _cuda_arch_queued_errors(errors)
  if(decision.request.force AND NOT errors)
    _cuda_arch_use(force/Hooks)
    set(hook CMAKE_USER_MAKE_RULES_OVERRIDE_CUDA)
    if("NOW" IN_LIST ARGN) # when ours is in its place
      set(hook _cuda_arch_displaced_hook)
    endif()
    _cuda_arch_force_tests(rules ${id} ${hook})
    set(${hook} "${rules}" PARENT_SCOPE)
  elseif(errors AND "NOW" IN_LIST ARGN AND CMAKE_CUDA_COMPILER_LIST STREQUAL "nvcc")
    unset(CMAKE_CUDA_COMPILER CACHE) # nobody named it, so the next configure may take another
    unset(_cuda_arch_selected CACHE)
  endif()
  _cuda_arch_tell()
  _cuda_arch_plan_entries(entries decision.plan)
  if(NOT DEFINED CACHE{CMAKE_CUDA_ARCHITECTURES} AND project_list STREQUAL "")
    # CMake would have cached its default, and directories that do not include us rely on it.
    if("NEW" IN_LIST ARGN OR decision.toolkit.clang)
      _cuda_arch_toolkit_default(default decision.toolkit)
      _cuda_arch_mark_cache_as_default(${default})
    endif()
  endif()
  _cuda_arch_keep_cache()
  _cuda_arch_owner(owner)
  _cuda_arch_project_settings(settings "${owner}")
  set(_cuda_arch_settings "${settings}" PARENT_SCOPE)
  set(_cuda_arch_project_list "${project_list}" PARENT_SCOPE)
  set(_cuda_arch_assigned "${entries}" PARENT_SCOPE)
  set(_cuda_arch_decision ${id} PARENT_SCOPE)
  set(CMAKE_CUDA_ARCHITECTURES "${entries}" PARENT_SCOPE)
  if(decision.toolkit.clang)
    _cuda_arch_use(entry/ClangPtx)
    _cuda_arch_clang_ptx_rules(rules)
    foreach(name IN LISTS rules.names)
      set(${name} "${rules.${name}}" PARENT_SCOPE)
    endforeach()
  endif()
endfunction()
