# The audit under CUDA_ARCH_FORCE: what the wrapper makes of each target's flags.

_cuda_arch_use(support/Messages support/Scope support/Text settings/Owner architectures/Code)
_cuda_arch_use(architectures/CompileSettings force/Rule audit/read/ProjectText)

# The codes that are wanted of a target, where its directory's `option` has those `forced`.
# cuda_arch_target may have given it others; an option of its own then tells the wrapper.
function(_cuda_arch_wanted_of out target option forced)
  _cuda_arch_property(own TARGET ${target} PROPERTY _cuda_arch_own_list)
  _cuda_arch_property(entries TARGET ${target} PROPERTY CUDA_ARCHITECTURES)
  set(wanted "${forced}")
  if(own)
    _cuda_arch_entry_codes(wanted "${own}")
  endif()
  get_target_property(told ${target} _cuda_arch_told_wrapper)
  if(NOT wanted STREQUAL forced AND NOT told)
    string(REPLACE ";" "+" codes "=${wanted}+")
    string(REGEX REPLACE "=([0-9]+[af]?-[a-z]+[+])+" "${codes}" flag "${option}")
    set_property(TARGET ${target} PROPERTY _cuda_arch_told_wrapper TRUE)
    set_property(
      TARGET ${target} APPEND PROPERTY COMPILE_OPTIONS $<$<COMPILE_LANGUAGE:CUDA>:${flag}>
    )
    set_property(TARGET ${target} APPEND PROPERTY LINK_OPTIONS $<DEVICE_LINK:${flag}>)
  endif()
  if(entries STREQUAL "") # CMake would refuse it
    set_property(TARGET ${target} PROPERTY CUDA_ARCHITECTURES OFF)
  endif()
  set(${out} "${wanted}" PARENT_SCOPE)
endfunction()

# Compile settings after the wrapper has had them. For FindCUDA's objects `target` is "", and
# `script` is their text. Code without the option keeps its settings, and is noted.
function(_cuda_arch_forced_settings out settings script target directory)
  set(${out} "${settings}" PARENT_SCOPE)
  set(command "${script}")
  if(target)
    _cuda_arch_variable(command CMAKE_CUDA_FLAGS "${directory}")
    get_target_property(launched ${target} _cuda_arch_list_option)
    if(NOT launched)
      set(command "")
    endif()
  endif()
  string(REGEX MATCH "-D_CUDA_ARCH_LIST=[^ \n]+" option "${command}")
  if(option STREQUAL "")
    _cuda_arch_owner(owner "${directory}")
    if(owner AND target)
      set_property(GLOBAL APPEND PROPERTY _cuda_arch_unforced ${target})
    elseif(owner)
      set_property(GLOBAL APPEND PROPERTY _cuda_arch_unforced "objects of FindCUDA")
    endif()
    return()
  endif()
  string(REGEX MATCHALL "[0-9]+[af]?-[a-z]+" wanted "${option}")
  if(target)
    _cuda_arch_wanted_of(wanted ${target} "${option}" "${wanted}")
  endif()
  _cuda_arch_settings_fields(settings "${settings}")
  if(target AND NOT settings.numeric) # add_definitions may give it nothing but a or f code
    _cuda_arch_find_in_project(file "${directory}" "add_definitions *\\([^)]*_[0-9]+[af]")
    if(file)
      return()
    endif()
  endif()
  string(MD5 key "${settings} ${wanted}") # most targets of a project have the same
  get_property(known GLOBAL PROPERTY _cuda_arch_rewritten.${key} SET)
  if(NOT known)
    _cuda_arch_rewritten_settings(rewritten "${settings}" "${wanted}")
    set_property(GLOBAL PROPERTY _cuda_arch_rewritten.${key} "${rewritten}")
  endif()
  _cuda_arch_property(rewritten GLOBAL PROPERTY _cuda_arch_rewritten.${key})
  if(NOT rewritten STREQUAL "")
    set_property(GLOBAL PROPERTY _cuda_arch_some_forced TRUE)
    set(${out} "${rewritten}" PARENT_SCOPE)
  endif()
endfunction()

# Findings, with only a warning for a target that holds nothing but a or f code while others are
# built for the GPUs. Projects make such targets for some GPUs, and choose among them at run time.
function(_cuda_arch_excuse_variants out findings settings)
  _cuda_arch_property(some GLOBAL PROPERTY _cuda_arch_some_forced)
  _cuda_arch_settings_fields(settings "${settings}")
  set(entries "")
  if(settings.numeric)
    set(entries "${settings.entries}")
  endif()
  _cuda_arch_asked_codes(asked "${entries}" "${settings.flags}")
  if(some AND asked AND NOT asked MATCHES "[0-9]-")
    list(TRANSFORM findings REPLACE "^error not-covered " "warning not-covered ")
  endif()
  set(${out} "${findings}" PARENT_SCOPE)
endfunction()

# Adds a warning to an outcome if the wrapper did not get into some commands.
function(_cuda_arch_tell_of_unforced out)
  _cuda_arch_property(names GLOBAL PROPERTY _cuda_arch_unforced)
  if(names)
    list(REMOVE_DUPLICATES names)
    _cuda_arch_prose(names "${names}")
    set(
      text "Some code is not forced, and is judged by the project's own flags.\nCode     ${names}"
    )
    string(
      APPEND text "\nTo fix: include the module before that code is added. If it is, this CMake"
    )
    string(APPEND text "\nor the project's copy of FindCUDA needs a newer CudaArchSelect.")
    set(said.warnings "${${out}.warnings}")
    _cuda_arch_add_message(said warning not-forced "${text}")
    set(${out}.warnings "${said.warnings}" PARENT_SCOPE)
  endif()
endfunction()
