# CUDA_ARCH_FORCE from start to end. A wrapper runs in front of each nvcc command, and an option on
# that command gives it the list. No variable that a project reads names either.
#
# The global property _cuda_arch_force is ON while force is in effect, and OFF if it was looked at.

_cuda_arch_use(support/Messages support/Scope support/Shell settings/Settings choose/Decision)
_cuda_arch_use(decision/Decide force/BuildFolder force/ProjectVariables force/Tests)

# Reads the setting, and prepares the build folder and the hooks for it. Gives an outcome.
function(_cuda_arch_start_force out)
  _cuda_arch_migrate_folder(migrated)
  _cuda_arch_restore_project_variables()
  _cuda_arch_note_forced_tests(${migrated})
  _cuda_arch_setting(given CUDA_ARCH_FORCE off "")
  _cuda_arch_keyword(force CUDA_ARCH_FORCE "${given.value}" "on;off;true;false;yes;no;y;n;1;0")
  set_property(GLOBAL PROPERTY _cuda_arch_force OFF)
  _cuda_arch_new_outcome(said)
  if(NOT force)
    _cuda_arch_forget_forced_tests()
    unset(_cuda_arch_options_overruled CACHE)
  elseif(given.origin STREQUAL "project")
    set(
      text "CUDA_ARCH_FORCE had no effect, as the project set it.\nIt is the user's to give, with"
    )
    _cuda_arch_shell_word(flag -DCUDA_ARCH_FORCE:BOOL=ON)
    _cuda_arch_add_message(said warning not-forced "${text}\n    ${flag}")
  elseif(CMAKE_GENERATOR MATCHES "Visual Studio")
    set(text "CUDA_ARCH_FORCE cannot work with Visual Studio's generator, which finds nvcc itself.")
    string(
      APPEND text "\nTo fix: in the x64 Native Tools Command Prompt, configure a new folder with"
    )
    _cuda_arch_add_message(said error not-forced "${text}\n    -G Ninja")
  else()
    _cuda_arch_use(force/CustomCommands force/Hooks)
    _cuda_arch_compiler_change(said.errors)
    set_property(GLOBAL PROPERTY _cuda_arch_force ON)
    _cuda_arch_expect_projects(signs ${migrated})
    _cuda_arch_watch_for_force("${signs}")
    _cuda_arch_override_custom_commands()
  endif()
  _cuda_arch_return(${out} said warnings status errors)
endfunction()

# Takes back what lasts for one configure. The outcome has a warning if nothing asked for nvcc.
function(_cuda_arch_end_force out)
  _cuda_arch_new_outcome(said)
  _cuda_arch_saved_ids(ids)
  if(NOT ids)
    _cuda_arch_keep_environment() # as a decision would have
    set(text "CUDA_ARCH_FORCE had no effect.\nThe project did not ask CMake for a CUDA compiler. ")
    string(APPEND text "It may have an option that turns CUDA on,\nor it may call nvcc by itself.")
    _cuda_arch_add_message(said warning not-forced "${text}")
  endif()
  _cuda_arch_return(${out} said warnings status errors)
  _cuda_arch_restore_project_variables()
  _cuda_arch_note_forced_tests(FALSE)
endfunction()
