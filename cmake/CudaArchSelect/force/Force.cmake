# CUDA_ARCH_FORCE from start to end. A wrapper runs in front of each nvcc command, and an option on
# that command gives it the list. No variable that a project reads names either.
#
# The global property _cuda_arch_force is ON while force is in effect, and OFF if it was looked at.

_cuda_arch_use(support/Shell force/BuildFolder force/ProjectVariables force/Tests)

# Reads the setting, and prepares the build folder and the hooks for it.
function(_cuda_arch_start_force)
  _cuda_arch_migrate_folder(migrated)
  _cuda_arch_restore_project_variables()
  _cuda_arch_note_forced_tests(${migrated})
  _cuda_arch_setting(given CUDA_ARCH_FORCE off)
  _cuda_arch_keyword(force CUDA_ARCH_FORCE "${given.value}" "on;off;true;false;yes;no;y;n;1;0")
  set_property(GLOBAL PROPERTY _cuda_arch_force OFF)
  if(NOT force)
    _cuda_arch_forget_forced_tests()
    unset(_cuda_arch_options_overruled CACHE)
  elseif(given.origin STREQUAL "project")
    set(headline "CUDA_ARCH_FORCE had no effect, as the project set it.")
    _cuda_arch_shell_word(flag -DCUDA_ARCH_FORCE:BOOL=ON)
    _cuda_arch_say(warning not-forced "${headline}" "It is the user's to give, with" "    ${flag}")
  elseif(CMAKE_GENERATOR MATCHES "Visual Studio")
    set(text "CUDA_ARCH_FORCE cannot work with Visual Studio's generator, which finds nvcc itself.")
    set(fix "To fix: in the x64 Native Tools Command Prompt, configure a new folder with")
    _cuda_arch_say(error not-forced "${text}" "${fix}" "    -G Ninja")
  else()
    _cuda_arch_use(force/CustomCommands force/Hooks)
    _cuda_arch_refuse_compiler_change()
    set_property(GLOBAL PROPERTY _cuda_arch_force ON)
    _cuda_arch_expect_projects(signs ${migrated})
    _cuda_arch_watch_for_force("${signs}")
    _cuda_arch_override_custom_commands()
  endif()
endfunction()

# Takes back what lasts for one configure. Warns if nothing asked for nvcc.
function(_cuda_arch_end_force)
  _cuda_arch_first_id(id)
  if(NOT id)
    _cuda_arch_use(settings/Exported)
    _cuda_arch_keep_environment() # as a decision would have
    set(text "CUDA_ARCH_FORCE had no effect.\nThe project did not ask CMake for a CUDA compiler. ")
    string(APPEND text "It may have an option that turns CUDA on,")
    string(APPEND text "\nor it may call nvcc by itself.")
    _cuda_arch_build_command(command)
    if(command)
      string(APPEND text " In that case, build it with\n    ${command}")
    endif()
    _cuda_arch_say(warning not-forced "${text}")
  endif()
  _cuda_arch_restore_project_variables()
  _cuda_arch_note_forced_tests(FALSE)
endfunction()
