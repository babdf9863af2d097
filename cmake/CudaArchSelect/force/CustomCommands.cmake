# Under CUDA_ARCH_FORCE, putting the wrapper before each custom command that is nvcc.
#
# CMake has no hook for that but RULE_LAUNCH_CUSTOM, whose change runs every custom command again,
# and unpacks external projects anew. So its two commands are overridden.

_cuda_arch_use(force/Option)

# Whether an escaped word is nvcc. It may be a list, for COMMAND_EXPAND_LISTS.
function(_cuda_arch_is_nvcc out word)
  string(REGEX REPLACE "^[^%]*ccache%3B|%3B.*$" "" word "${word}")
  _cuda_arch_unescape(word "${word}")
  set(${out} FALSE PARENT_SCOPE)
  if(word MATCHES "(^|[/\\])nvcc(\\.exe)?$")
    set(${out} TRUE PARENT_SCOPE)
  elseif(word AND (word STREQUAL CMAKE_CUDA_COMPILER OR word STREQUAL CUDA_NVCC_EXECUTABLE))
    set(${out} TRUE PARENT_SCOPE)
  endif()
endfunction()

# Goes through the escaped words of a call. `state` is "start" if a command may come first. Gives
# the `places` at which the wrapper goes, the words of those `commands`, and the words of `others`.
function(_cuda_arch_find_nvcc_commands out words state)
  set(keywords "OUTPUT|MAIN_DEPENDENCY|(IMPLICIT_)?DEPENDS|BYPRODUCTS|SOURCES|COMMENT|DEPFILE")
  string(APPEND keywords "|WORKING_DIRECTORY|JOB_[A-Z_]+|VERBATIM|USES_TERMINAL|APPEND|CODEGEN")
  set(places "")
  set(commands "")
  set(others "")
  set(at 0)
  set(first 0) # of the command, with any compiler cache
  foreach(word IN LISTS words)
    math(EXPR at "${at} + 1")
    set(is_nvcc FALSE)
    if(state STREQUAL "start")
      _cuda_arch_is_nvcc(is_nvcc "${word}")
    endif()
    if(
      word MATCHES "^(COMMAND|&&|(%7C)+|%3B|[$]<SEMICOLON>)$" OR (word MATCHES "(^|/)env$"
                                                                  AND state MATCHES "start|other")
    )
      set(state start)
      set(first ${at})
    elseif(word MATCHES "^(${keywords})$" OR (word STREQUAL "echo" AND NOT state STREQUAL "nvcc"))
      set(state outside)
    elseif(is_nvcc)
      set(state nvcc)
      list(APPEND places ${first})
      list(APPEND commands "${word}")
    elseif(state STREQUAL "nvcc")
      string(APPEND commands "%3B${word}")
    elseif(state STREQUAL "start" AND word MATCHES "^[A-Za-z_0-9]+=|^ALL$|^--")
      set(first ${at})
      list(APPEND others "${word}")
    elseif(state STREQUAL "other" OR (state STREQUAL "start" AND NOT word MATCHES "ccache(.exe)?$"))
      set(state other)
      list(APPEND others "${word}")
    endif()
  endforeach()
  _cuda_arch_return_variables(${out} places commands others)
endfunction()

# The arguments with which an override repeats a call, as code that names its ARGV0 and so on. The
# wrapper and its option are in `out_words`. What the call runs is noted for the audit.
function(_cuda_arch_custom_arguments out out_words command words)
  set(target "")
  set(state outside)
  if(command MATCHES "target$")
    list(POP_FRONT words target)
    list(PREPEND words ALL) # a command may follow the name at once
    set(state start)
  elseif(words MATCHES "^TARGET;([^;]+)")
    set(target "${CMAKE_MATCH_1}")
  endif()
  _cuda_arch_owner(owner)
  _cuda_arch_find_nvcc_commands(found "${words}" ${state})
  set(forced.id "")
  if(NOT owner)
    set(found.places "")
  elseif(NOT found.places STREQUAL "")
    _cuda_arch_force_words(forced)
    set(${out_words} "${forced.wrapper}" "${forced.option}" PARENT_SCOPE)
  endif()
  if(owner AND (found.commands OR found.others))
    _cuda_arch_use(force/Notes)
    _cuda_arch_note_custom_command(found "${target}" "${forced.id}" "${words}")
  endif()

  set(code "")
  list(LENGTH words count)
  math(EXPR last "${count} - 1")
  foreach(at RANGE 0 ${last} 1)
    set(argument "\${ARGV${at}}")
    if(at IN_LIST found.places)
      string(APPEND code " \${${out_words}}")
      list(GET words ${at} word)
      if(TARGET "${word}") # which CMake looks up only as a command's first word
        set(argument "$<TARGET_FILE:${argument}>")
      endif()
    endif()
    string(APPEND code " \"${argument}\"") # which keeps semicolons and empty words
  endforeach()
  set(${out} "${code}" PARENT_SCOPE)
endfunction()

# Code that sets the new ones among some policies, a list such as CMP0116=NEW. Setting an old one
# would give a warning.
function(_cuda_arch_policy_code out policies)
  string(MD5 key "${policies}")
  _cuda_arch_property(code GLOBAL PROPERTY _cuda_arch_policies.${key})
  if(code STREQUAL "")
    list(FILTER policies INCLUDE REGEX "=NEW$")
    list(TRANSFORM policies REPLACE "(.+)=NEW" "cmake_policy(SET \\1 NEW)")
    list(JOIN policies "\n" code)
    set_property(GLOBAL PROPERTY _cuda_arch_policies.${key} "${code}\n")
  endif()
  set(${out} "${code}" PARENT_SCOPE)
endfunction()

# Overrides the commands. A function has the policies of its definition, but a target must get those
# of the project, which only the undocumented PARENT_SCOPE of cmake_policy(GET) tells.
function(_cuda_arch_override_custom_commands)
  set(read "")
  set(theirs "")
  foreach(number RANGE 10000 19999 1)
    string(REGEX REPLACE "^1(....)" "CMP\\1" policy ${number})
    if(NOT POLICY ${policy})
      break()
    endif()
    string(APPEND read "cmake_policy(GET ${policy} _${policy} PARENT_SCOPE)\n")
    list(APPEND theirs "${policy}=\${_${policy}}")
  endforeach()
  set(oldest 3.10) # that this CMake takes without a warning, or else the project's
  if(CMAKE_VERSION VERSION_LESS 3.27)
    set(oldest 2.8.12)
  elseif(
    CMAKE_VERSION VERSION_LESS 4 AND CMAKE_MINIMUM_REQUIRED_VERSION MATCHES "^2|^3.[0-9]($|[.])"
  )
    set(oldest ${CMAKE_MINIMUM_REQUIRED_VERSION})
  endif()
  _cuda_arch_own_path(template templates/force/Override.cmake.in)
  file(READ "${template}" template)
  foreach(command IN ITEMS add_custom_command add_custom_target)
    while(COMMAND _${command}) # the project has an override of its own, so ours goes under it
      set(command _${command})
    endwhile()
    string(CONFIGURE "${template}" code @ONLY)
    cmake_language(EVAL CODE "${code}")
  endforeach()
endfunction()
