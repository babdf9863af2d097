# Under CUDA_ARCH_FORCE, what is done at the end of configuration to the targets that
# _cuda_arch_force_directory noted.

# The variable that now holds the option hides the cache entry. If the project has since added to
# that entry, the targets that would have followed it get those flags as options. No flag can be
# taken away like that, so that gets a warning.
function(_cuda_arch_follow_cached_flags)
  set(warned FALSE)
  _cuda_arch_cached(flags CMAKE_CUDA_FLAGS)
  _cuda_arch_property(targets GLOBAL PROPERTY _cuda_arch_forced_targets)
  foreach(target IN LISTS targets)
    get_target_property(earlier ${target} _cuda_arch_cached_flags)
    if(NOT earlier OR earlier STREQUAL "=${flags}")
      continue()
    endif()
    string(SUBSTRING "${earlier}" 1 -1 earlier)
    string(FIND "${flags}" "${earlier}" position)
    string(REPLACE "${earlier}" "" added "${flags}")
    string(REPLACE ">" "$<ANGLE-R>" added "SHELL:${added}")
    set_property(
      TARGET ${target} APPEND PROPERTY COMPILE_OPTIONS "$<$<COMPILE_LANGUAGE:CUDA>:${added}>"
    )
    if(position EQUAL -1 AND NOT warned)
      set(text "${target} keeps flags that the project later took out of the cache.")
      _cuda_arch_say(
        warning not-forced "${text}" "To fix: configure again, without -DCMAKE_CUDA_FLAGS."
      )
      set(warned TRUE)
    endif()
  endforeach()
endfunction()

# The words that go before a target's compiles. Where its list is the module's, they say what the
# project had asked for, as the wrapper must know whether it goes below that.
function(_cuda_arch_launcher out target cached_list)
  _cuda_arch_property(words GLOBAL PROPERTY _cuda_arch_wrapper)
  get_target_property(directory ${target} BINARY_DIR)
  get_target_property(entries ${target} CUDA_ARCHITECTURES)
  get_target_property(adapted ${target} _cuda_arch_own_list)
  _cuda_arch_variable(assigned _cuda_arch_assigned "${directory}")
  _cuda_arch_variable(theirs _cuda_arch_project_list "${directory}")
  if(entries AND (entries STREQUAL assigned OR entries STREQUAL adapted))
    if(theirs STREQUAL "")
      set(theirs "${cached_list}")
    endif()
    string(REGEX MATCHALL "[0-9]+[af]?|all|native" theirs "${theirs}")
    list(JOIN theirs + theirs)
    list(APPEND words -D_CUDA_ARCH_INSTEAD_OF=${theirs})
  endif()
  set(${out} "${words}" PARENT_SCOPE)
endfunction()

# Puts the wrapper before each target's outermost launcher, once the project can no longer set one.
# So a compiler cache sees the flags that nvcc gets.
function(_cuda_arch_force_targets)
  _cuda_arch_property(targets GLOBAL PROPERTY _cuda_arch_forced_targets)
  if(targets)
    _cuda_arch_first_id(id)
    _cuda_arch_load(decision ${id})
    _cuda_arch_gather_lists(lists "" decision.toolkit)
  endif()
  foreach(target IN LISTS targets)
    _cuda_arch_launcher(words ${target} "${lists.project}")
    _cuda_arch_property(rule TARGET ${target} PROPERTY RULE_LAUNCH_COMPILE) # or an inherited one
    if(rule STREQUAL "")
      _cuda_arch_property(theirs TARGET ${target} PROPERTY CUDA_COMPILER_LAUNCHER)
      if(theirs MATCHES "^[A-Za-z_0-9]+=") # which only a shell would take for a variable
        list(APPEND words env)
      endif()
      set_property(TARGET ${target} PROPERTY CUDA_COMPILER_LAUNCHER ${words} ${theirs})
      continue()
    endif()
    # That is shell text. Its last command runs the compiler, and may begin by setting variables.
    string(REGEX MATCH "^(([^\"']|\"[^\"]*\"|'[^']*')*(&&|;))?(.*)$" rule "${rule}")
    set(before "${CMAKE_MATCH_1}")
    set(last "${CMAKE_MATCH_4}")
    if(CMAKE_HOST_UNIX AND last MATCHES "=")
      list(APPEND words env)
    endif()
    list(JOIN words "\" \"" words)
    set_property(TARGET ${target} PROPERTY RULE_LAUNCH_COMPILE "${before} \"${words}\" ${last}")
  endforeach()
endfunction()
