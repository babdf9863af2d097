# The audit's messages.

# Warns of FindCUDAToolkit's result in `directory`.
function(_cuda_arch_report_two_toolkits found)
  get_directory_property(folder DIRECTORY "${directory}" DEFINITION CUDAToolkit_BIN_DIR)
  _cuda_arch_describe_setting(setting "")
  string(
    CONCAT text
    "The compiler and the CUDA libraries come from different toolkits.\n${setting}"
    "Found    ${found} (${folder}), by find_package(CUDAToolkit)\n"
    "The CUDA:: libraries may not link with this code, and may need a newer driver.\n"
    "To fix, configure a new build folder with one of these:\n"
    "      -DCUDAToolkit_ROOT=<the folder of CUDA ${toolkit_version}>\n"
  )
  _cuda_arch_need(WaysOut)
  _cuda_arch_toolkit_flag(flag ${found})
  string(REPLACE "<its nvcc>" "${folder}/nvcc" flag "${flag}")
  _cuda_arch_emit(warning two-toolkits "${text}      ${flag}")
endfunction()

# Warns of settings that `directory` made after the list was chosen.
function(_cuda_arch_report_late_settings late)
  list(TRANSFORM late REPLACE "=.*" "")
  _cuda_arch_prose(names "${late}")
  get_directory_property(folder DIRECTORY "${directory}" SOURCE_DIR)
  set(text "${names} had no effect.\nFile     ${folder}/CMakeLists.txt\n")
  string(APPEND text "The list was already chosen. To fix: set it before include(CudaArchSelect).")
  _cuda_arch_emit(warning bad-input "${text}")
endfunction()

# Where a target got its architectures, as escaped "<what> in <file>" texts.
function(_cuda_arch_culprits out target kind recipe)
  get_target_property(directory ${target} BINARY_DIR)
  get_target_property(folder ${target} SOURCE_DIR)
  set(names "")
  if(kind STREQUAL "legacy")
    set(names CUDA_NVCC_FLAGS)
  elseif(NOT recipe MATCHES "[|]$")
    set(names CMAKE_CUDA_FLAGS)
  endif()
  _cuda_arch_property(entries TARGET ${target} PROPERTY CUDA_ARCHITECTURES)
  get_directory_property(planned DIRECTORY "${directory}" DEFINITION _cuda_arch_assigned)
  if(NOT kind STREQUAL "legacy" AND NOT entries STREQUAL planned)
    list(PREPEND names CMAKE_CUDA_ARCHITECTURES)
  endif()

  set(culprits "")
  foreach(name IN LISTS names)
    get_directory_property(value DIRECTORY "${directory}" DEFINITION ${name})
    set(fallback "its options")
    if(name STREQUAL "CMAKE_CUDA_ARCHITECTURES")
      set(fallback "its CUDA_ARCHITECTURES")
      set(value "${entries}")
    endif()
    _cuda_arch_blame(file ${name} "${value}")
    if(name MATCHES "FLAGS" AND NOT value MATCHES "(sm|compute)_")
      set(file "")
    endif()
    cmake_path(IS_PREFIX CMAKE_ROOT "${file}" is_cmakes)
    if(NOT file OR is_cmakes)
      set(name "${fallback}")
      set(file "${folder}/CMakeLists.txt")
    endif()
    _cuda_arch_escape(culprit "${name} in ${file}")
    list(APPEND culprits "${culprit}")
  endforeach()
  set(${out} "${culprits}" PARENT_SCOPE)
endfunction()

# The Target, Code and Set by lines for some groups, which all build `codes`.
function(_cuda_arch_describe_groups out groups)
  set(all "")
  set(culprits "")
  foreach(group IN LISTS groups)
    _cuda_arch_load_group(${group})
    list(APPEND all ${targets})
    list(SUBLIST targets 0 12 targets)
    foreach(target IN LISTS targets)
      _cuda_arch_culprits(more ${target} ${kind} "${recipe}")
      list(APPEND culprits ${more})
    endforeach()
  endforeach()
  list(REMOVE_DUPLICATES all)
  _cuda_arch_prose(names "${all}")
  set(text "Target   ${names}\n")
  if(basis STREQUAL "invalid")
    string(REGEX REPLACE "[|].*" "" entries "${recipe}")
    _cuda_arch_unescape(entries "${entries}")
    string(APPEND text "List     ${entries}\n")
  else()
    _cuda_arch_describe_codes(words "${codes}")
    if(basis STREQUAL "default")
      string(APPEND words ": the compiler's default, as it is given no architecture")
    endif()
    string(APPEND text "Code     ${words}\n")
  endif()
  list(REMOVE_DUPLICATES culprits)
  list(SUBLIST culprits 0 8 culprits)
  foreach(culprit IN LISTS culprits)
    _cuda_arch_unescape(culprit "${culprit}")
    string(APPEND text "Set by   ${culprit}\n")
  endforeach()
  set(${out} "${text}" PARENT_SCOPE)
endfunction()

# The ways out for a group whose `codes` leave GPUs out or cannot be built.
function(_cuda_arch_target_ways out topic)
  set(wanted "${plan_codes}")
  if(plan_policy STREQUAL "off")
    set(request_codes "")
    _cuda_arch_choose()
    set(wanted "${plan_codes}")
  endif()
  _cuda_arch_spell(entries "${wanted}")
  _cuda_arch_spell(own "${codes}")
  set(format nvcc)
  if(toolkit_clang)
    set(format clang)
  endif()
  _cuda_arch_format(flags ${format} "${wanted}")
  list(JOIN flags " " flags)
  list(GET targets 0 target)

  set(text "To fix, do one of these:\n")
  if(kind STREQUAL "legacy" OR NOT recipe MATCHES "[|]$")
    string(
      APPEND text
      "  - give it these architecture flags, in place of any that it has\n      ${flags}\n"
    )
  endif()
  if(NOT kind STREQUAL "legacy" AND NOT recipe MATCHES "[|].*(sm|compute)_")
    string(
      APPEND text
      "  - remove that setting, or make it this list, with the quotes\n      \"${entries}\"\n"
    )
  endif()
  if(topic MATCHES "^(not-covered|ptx)")
    _cuda_arch_need(Narrow)
    _cuda_arch_narrow(left excused 0 "${codes}" "")
    if(left AND NOT kind STREQUAL "legacy")
      list(JOIN own " " own)
      string(APPEND text "  - if the target is meant for some GPUs only, say so with\n")
      string(APPEND text "      cuda_arch_target(${target} SUPPORTS ${own})\n")
    endif()
    if(NOT toolkit_clang AND toolkit_version VERSION_GREATER_EQUAL 11.5)
      string(APPEND text "  - without editing the project, configure and build after\n")
      string(APPEND text "      export NVCC_APPEND_FLAGS=\"${flags}\"\n")
    endif()
  endif()
  if(NOT text MATCHES "\n  - .*\n  - ")
    string(REPLACE ", do one of these" "" text "${text}")
  endif()
  set(${out} "${text}" PARENT_SCOPE)
endfunction()

# The message for one topic, about groups that all build `codes`.
function(_cuda_arch_target_message out topic gpus groups)
  list(GET groups 0 group)
  _cuda_arch_load_group(${group})
  _cuda_arch_describe_groups(lines "${groups}")
  _cuda_arch_describe_setting(setting "${gpus}")
  _cuda_arch_target_ways(ways ${topic})
  list(GET targets 0 target)
  if(topic STREQUAL "bad-input:target")
    set(text "A target's list is not one that CMake can use.\n${lines}")
    string(
      APPEND text
      "Valid    entries such as 86, 86-real, 86-virtual or 90a, separated by semicolons\n"
    )
  elseif(topic STREQUAL "not-covered:narrow")
    _cuda_arch_prose(names "${lost}")
    set(
      text
      "A target leaves out ${names}, which the rest of the build serves.\n${setting}${lines}"
    )
  elseif(topic STREQUAL "not-covered:link")
    if(basis STREQUAL "given")
      list(APPEND lost ${codes})
    endif()
    _cuda_arch_sort(lost "${lost}")
    _cuda_arch_spell(entries "${lost}")
    set(text "A device link step would not keep the code that it links.\n${setting}${lines}")
    string(
      APPEND text
      "With separable compilation the linking target's list decides what is kept.\n"
    )
    set(ways "To fix: give that target the list of its objects too, with\n")
    string(
      APPEND ways
      "    set_property(TARGET ${target} PROPERTY CUDA_ARCHITECTURES \"${entries}\")\n"
    )
  elseif(topic STREQUAL "driver-too-old:compressed")
    _cuda_arch_describe_level(driver 12.4 "")
    set(text "The driver cannot read a target's compressed code.\n${setting}${lines}")
    set(ways "To fix: remove --compress-mode, or install ${driver}.\n")
  else()
    _cuda_arch_explain(text ${topic} "${gpus}" "${codes}" "${lines}")
  endif()

  _cuda_arch_spell(entries "${plan_codes}")
  list(POP_FRONT entries first)
  if(entries AND recipe STREQUAL "${first}|")
    string(
      APPEND text
      "That is the first entry of the build's list: was the list passed without quotes?\n"
    )
  endif()
  set(${out} "${text}${ways}" PARENT_SCOPE)
endfunction()

# Sets a group's variables in the caller's scope.
function(_cuda_arch_load_group group)
  foreach(
    name
    IN
    ITEMS decision kind recipe linked excused targets
  )
    _cuda_arch_property(value GLOBAL PROPERTY _cuda_arch_${group}_${name})
    set(${name} "${value}" PARENT_SCOPE)
  endforeach()
endfunction()

# Warns of directories where the include had no effect.
function(_cuda_arch_report_unapplied)
  _cuda_arch_property(directories GLOBAL PROPERTY _cuda_arch_unapplied)
  if(directories)
    list(GET directories 0 directory)
    get_directory_property(folder DIRECTORY "${directory}" SOURCE_DIR)
    string(
      CONCAT text
      "The chosen list was not applied.\n"
      "File     ${folder}/CMakeLists.txt\n"
      "The include was inside a function or block, or a toolchain file replaced\n"
      "CMAKE_USER_MAKE_RULES_OVERRIDE_CUDA.\n"
      "To fix: at file scope, after CUDA is enabled and before any target, add\n"
      "    include(CudaArchSelect)"
    )
    _cuda_arch_emit(warning not-covered "${text}")
  endif()
endfunction()

# Judges the groups, prints the warnings, and stops at the errors. Equal findings share a message.
function(_cuda_arch_report_audit groups)
  set(unknown_targets "")
  set(cases "")
  set(loaded "")
  foreach(group IN LISTS groups)
    _cuda_arch_load_group(${group})
    if(NOT decision STREQUAL loaded)
      _cuda_arch_load(${decision})
      set(loaded ${decision})
    endif()
    _cuda_arch_judge_recipe(findings "${recipe}" "${linked}" "${excused}")
    if(basis STREQUAL "unknown")
      list(APPEND unknown_targets ${targets})
    endif()
    if(findings)
      string(MD5 case "${decision} ${findings} ${codes} ${basis} ${lost}")
      list(APPEND cases ${case})
      list(APPEND _cuda_arch_groups_${case} ${group})
    endif()
  endforeach()
  if(unknown_targets)
    list(REMOVE_DUPLICATES unknown_targets)
    _cuda_arch_prose(names "${unknown_targets}")
    message(STATUS "CudaArchSelect: unknown architectures, so not checked: ${names}")
  endif()
  _cuda_arch_report_unapplied()

  set(errors "")
  list(REMOVE_DUPLICATES cases)
  foreach(case IN LISTS cases)
    _cuda_arch_need(Explain)
    list(GET _cuda_arch_groups_${case} 0 group)
    _cuda_arch_load_group(${group})
    _cuda_arch_load(${decision})
    _cuda_arch_judge_recipe(findings "${recipe}" "${linked}" "${excused}")
    _cuda_arch_finding_kinds(kinds "${findings}")
    foreach(kind IN LISTS kinds)
      _cuda_arch_finding_gpus(gpus "${findings}" "${kind}")
      string(REPLACE " " ";" kind "${kind}")
      list(GET kind 1 topic)
      _cuda_arch_target_message(text ${topic} "${gpus}" "${_cuda_arch_groups_${case}}")
      _cuda_arch_emit(${kind} "${text}")
    endforeach()
  endforeach()
  _cuda_arch_stop("${errors}")
endfunction()
