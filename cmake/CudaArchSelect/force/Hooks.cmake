# Under CUDA_ARCH_FORCE, where the wrapper gets into the commands that CMake and FindCUDA make.
#
# The audit calls code forced only if it finds the option in its flags or its script, so a watch
# that a later CMake no longer fires shows as [not-forced].

_cuda_arch_use(force/Option force/ProjectVariables force/Tests force/Wrapper)

# Sets the watches, each of which relies on what its comment says. `signs` are the variables that
# known projects set before they read their own.
function(_cuda_arch_watch_for_force signs)
  foreach(name IN LISTS signs ITEMS PROJECT_NAME)
    variable_watch(${name} _cuda_arch_meet_project)
  endforeach()
  # CMAKE_DETERMINE_COMPILER_ID, a function, sets this just before it runs the compiler.
  variable_watch(CMAKE_CUDA_COMPILER_ID_DIR _cuda_arch_force_identification)
  # try_compile and try_run read this before they build.
  variable_watch(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES _cuda_arch_before_test)
  # FindCUDA sets the first once it has nvcc, and the second before it fills in CUDA_run_nvcc.
  variable_watch(CUDA_VERSION_STRING _cuda_arch_after_find_cuda)
  variable_watch(custom_target_script _cuda_arch_force_find_cuda)
  # CMake puts this back after a directory's last command, with its file still on the stack.
  variable_watch(CMAKE_CURRENT_LIST_DIR _cuda_arch_after_file)
endfunction()

# Drops the project's architectures, which nvcc may refuse, from the command that identifies it.
# What this sets ends with CMake's function. Any fault is told with the decision.
function(_cuda_arch_force_identification name access)
  _cuda_arch_owner(owner)
  set(nvcc "${CMAKE_CUDA_COMPILER}")
  if(owner AND access STREQUAL "MODIFIED_ACCESS" AND NOT nvcc MATCHES "clang[^/]*$")
    _cuda_arch_wrapper(wrapper "${nvcc}")
    _cuda_arch_variable(words CMAKE_CUDA_COMPILER_ID_ARG1)
    if(wrapper AND DEFINED CMAKE_CUDA_COMPILER_ID_FLAGS_ALWAYS) # not when it asks for the vendor
      set(CMAKE_CUDA_COMPILER "${wrapper}" PARENT_SCOPE)
      set(CMAKE_CUDA_COMPILER_ID_ARG1 -D_CUDA_ARCH_LIST= "${nvcc}" ${words} PARENT_SCOPE)
    endif()
  endif()
endfunction()

# Forces a decision, or refuses. Gives the file for CMAKE_USER_MAKE_RULES_OVERRIDE_CUDA, which
# try_compile hands on. It includes the project's own from the variable `hook`.
function(_cuda_arch_force_tests out id hook)
  _cuda_arch_force_decision(${id})
  _cuda_arch_variable(theirs ${hook})
  set(${out} "${theirs}" PARENT_SCOPE)
  _cuda_arch_queued_errors(errors)
  if(errors)
    return()
  endif()
  _cuda_arch_force_folder(folder)
  _cuda_arch_property(wrapper GLOBAL PROPERTY _cuda_arch_wrapper)
  _cuda_arch_property(option GLOBAL PROPERTY _cuda_arch_list_option.${id})
  # The rules for a device link are not yet set when CMake reads that file.
  set(later "cmake_language(DEFER CALL string PREPEND CMAKE_CUDA_DEVICE_LINK")
  set(before_link "[==[\"${wrapper}\" ${option} ]==]")
  set(text "")
  if(theirs)
    set(text "include([==[${theirs}]==])\n")
  endif()
  string(
    APPEND
    text
    "get_property(_cuda_arch_in_test GLOBAL PROPERTY IN_TRY_COMPILE)\n"
    "if(_cuda_arch_in_test)\n"
    "  set(CMAKE_CUDA_COMPILER_LAUNCHER [==[${wrapper}]==] ${option})\n"
    "  ${later}_LIBRARY ${before_link})\n"
    "  ${later}_EXECUTABLE ${before_link})\n"
    "  file(TOUCH [==[${folder}/test-was-forced]==])\n"
    "endif()\n"
  )
  string(MD5 name "${text}")
  _cuda_arch_write("${folder}/rules-${name}.cmake" "${text}")
  set(${out} "${folder}/rules-${name}.cmake" PARENT_SCOPE)
endfunction()

# Makes the decision, so that a known project has its list before it reads its own variable.
function(_cuda_arch_after_find_cuda name access value file)
  _cuda_arch_owner(owner)
  if(owner AND access STREQUAL "MODIFIED_ACCESS" AND file MATCHES "/FindCUDA.cmake$")
    if(CUDA_NVCC_EXECUTABLE)
      _cuda_arch_force_words(words)
    endif()
  endif()
endfunction()

# Gives FindCUDA, or a project's copy of it, an edited template for its scripts.
function(_cuda_arch_force_find_cuda name access)
  _cuda_arch_owner(owner)
  _cuda_arch_variable(template CUDA_run_nvcc)
  if(owner AND access STREQUAL "MODIFIED_ACCESS" AND EXISTS "${template}")
    _cuda_arch_force_folder(folder)
    _cuda_arch_force_words(words)
    file(READ "${template}" text)
    set(nvcc [["${CUDA_NVCC_EXECUTABLE}"]])
    set(earlier "( \\[==\\[[^\n]* -D_CUDA_ARCH_LIST=[^ ]*)?") # if it is our copy already
    set(command "COMMAND [==[${words.wrapper}]==] ${words.option} ${nvcc}")
    string(
      REGEX REPLACE "COMMAND${earlier} \"\\\${CUDA_NVCC_EXECUTABLE}\"" "${command}" text "${text}"
    )
    string(MD5 key "${text}")
    _cuda_arch_write("${folder}/run_nvcc-${key}.cmake" "${text}")
    set(CUDA_run_nvcc "${folder}/run_nvcc-${key}.cmake" PARENT_SCOPE)
  endif()
endfunction()

# Forces a directory as it ends, when the project can no longer read what this changes.
function(_cuda_arch_after_file name access value file stack)
  set(own "${CMAKE_CURRENT_SOURCE_DIR}/CMakeLists.txt")
  list(POP_BACK stack last)
  if(access STREQUAL "MODIFIED_ACCESS" AND last STREQUAL own AND NOT file STREQUAL own)
    _cuda_arch_force_directory(changed)
    foreach(variable IN LISTS changed.names)
      set(${variable} "${changed.${variable}}" PARENT_SCOPE)
    endforeach()
  endif()
endfunction()

# Notes the targets of the current directory, and gives the `names` and values of the variables to
# set in it. The option goes into the flags, since Make does not see a change of launcher.
function(_cuda_arch_force_directory out)
  set(${out}.names "" PARENT_SCOPE)
  _cuda_arch_owner(owner)
  get_directory_property(done _cuda_arch_forced)
  get_directory_property(targets BUILDSYSTEM_TARGETS)
  set(nvcc "(^|;|&& *)(<CMAKE_CUDA_COMPILER>|\"[^\"]*/nvcc[.ex]*\"|[^ ;]*nvcc[.ex]*) ")
  if(NOT owner OR done OR NOT targets OR NOT CMAKE_CUDA_DEVICE_LINK_LIBRARY MATCHES "${nvcc}")
    return()
  endif()
  _cuda_arch_force_words(words)
  _cuda_arch_variable(flags CMAKE_CUDA_FLAGS)
  set(${out}.CMAKE_CUDA_FLAGS "${flags} ${words.option}" PARENT_SCOPE)
  set(rules CMAKE_CUDA_DEVICE_LINK_LIBRARY CMAKE_CUDA_DEVICE_LINK_EXECUTABLE)
  foreach(link IN ITEMS LINK_EXECUTABLE CREATE_SHARED_LIBRARY CREATE_SHARED_MODULE)
    list(APPEND rules CMAKE_CUDA_${link} CMAKE_CXX_${link}) # which a project may give to nvcc
  endforeach()
  set(names CMAKE_CUDA_FLAGS)
  foreach(rule IN LISTS rules)
    if(${rule} MATCHES "${nvcc}")
      string(
        REGEX REPLACE "${nvcc}" "\\1\"${words.wrapper}\" ${words.option} \\2 " text "${${rule}}"
      )
      set(${out}.${rule} "${text}" PARENT_SCOPE)
      list(APPEND names ${rule})
    endif()
  endforeach()
  set(${out}.names "${names}" PARENT_SCOPE)
  set_property(DIRECTORY PROPERTY _cuda_arch_forced TRUE)
  set_property(TARGET ${targets} PROPERTY _cuda_arch_list_option "${words.option}")
  set_property(GLOBAL APPEND PROPERTY _cuda_arch_forced_targets ${targets})
  _cuda_arch_normal_value(normal CMAKE_CUDA_FLAGS)
  if(normal STREQUAL "")
    set_property(TARGET ${targets} PROPERTY _cuda_arch_cached_flags "=${flags}")
  endif()
endfunction()
