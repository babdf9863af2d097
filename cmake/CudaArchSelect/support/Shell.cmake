# Commands to paste, written for the user's shell.

# The shells that may have started CMake: sh, or one or both of powershell and cmd.
#
# cmd defines PROMPT, and PowerShell adds the user's modules to PSModulePath. Each inherits the
# other's sign, and an IDE has neither.
function(_cuda_arch_shells out)
  _cuda_arch_environment(modules PSModulePath)
  set(shells powershell cmd)
  if(NOT CMAKE_HOST_WIN32 OR DEFINED ENV{MSYSTEM})
    set(shells sh)
  elseif(DEFINED ENV{PROMPT} AND NOT modules MATCHES "Users|Documents")
    set(shells cmd)
  elseif(NOT DEFINED ENV{PROMPT} AND modules MATCHES "Users|Documents")
    set(shells powershell)
  endif()
  set(${out} "${shells}" PARENT_SCOPE)
endfunction()

# Text in a shell's quotes. Double quotes serve cmd and PowerShell alike, unless it has a $ or a `.
function(_cuda_arch_quoted out shell text)
  set(quote "\"")
  if(shell STREQUAL "sh")
    string(REGEX REPLACE "([\"$`\\])" "\\\\\\1" text "${text}")
  elseif(shell STREQUAL "powershell" AND text MATCHES "[\"$`]")
    string(REPLACE "'" "''" text "${text}")
    set(quote "'")
  elseif(shell STREQUAL "cmd")
    string(REGEX REPLACE "(\\\\*)\"" "\\1\\1\"\"" text "${text}")
    string(REGEX REPLACE "(\\\\+)$" "\\1\\1" text "${text}")
    string(REGEX REPLACE "(\\\\*)%" "\\1\\1\"^%\"" text "${text}") # cmd expands it within quotes
  endif()
  set(${out} "${quote}${text}${quote}" PARENT_SCOPE)
endfunction()

# Text as one word of a command, in quotes if it needs them. PowerShell would split -DA=8.6 at the
# dot, and any word at a comma.
function(_cuda_arch_shell_word out text)
  _cuda_arch_shells(shells)
  list(GET shells 0 shell)
  if(NOT text MATCHES "^[-A-Za-z0-9_=.,+/:]+$")
    _cuda_arch_quoted(text ${shell} "${text}")
  elseif(NOT shell STREQUAL "sh" AND text MATCHES "^-.*[.:]|,")
    _cuda_arch_quoted(text ${shell} "${text}")
  endif()
  set(${out} "${text}" PARENT_SCOPE)
endfunction()

# A -D flag to paste. Its value may be a <placeholder>, or a path under $HOME for sh to expand.
function(_cuda_arch_flag out name value)
  set(flag "-D${name}=${value}")
  if(CMAKE_HOST_WIN32)
    _cuda_arch_shell_word(flag "${flag}")
  elseif(value MATCHES "^\\$HOME/")
    set(flag "-D${name}=\"${value}\"")
  elseif(NOT value MATCHES "^<")
    _cuda_arch_shell_word(value "${value}")
    set(flag "-D${name}=${value}")
  endif()
  set(${out} "${flag}" PARENT_SCOPE)
endfunction()

# The command that sets an environment variable, or removes it if the value is "". Where the shell
# is not known, there is a line for each, indented as under a fix.
function(_cuda_arch_environment_command out name value)
  if(value STREQUAL "")
    set(in.sh "unset ${name}")
    set(in.powershell "Remove-Item Env:${name}")
    set(in.cmd "set ${name}=")
  else()
    _cuda_arch_quoted(quoted sh "${value}")
    set(in.sh "export ${name}=${quoted}")
    _cuda_arch_quoted(quoted powershell "${value}")
    set(in.powershell "$env:${name} = ${quoted}")
    set(in.cmd "set \"${name}=${value}\"")
  endif()
  _cuda_arch_shells(shells)
  if(shells MATCHES ";")
    set(${out} "${in.powershell}\n    in PowerShell, or in cmd\n      ${in.cmd}" PARENT_SCOPE)
  else()
    set(${out} "${in.${shells}}" PARENT_SCOPE)
  endif()
endfunction()

# The command that builds this folder under `cuda-arch build`, or "" on a system that lacks that.
# Further arguments are its options.
function(_cuda_arch_build_command out)
  set(${out} "" PARENT_SCOPE)
  if(CMAKE_HOST_SYSTEM_NAME STREQUAL "Linux")
    _cuda_arch_shell_word(folder "${CMAKE_BINARY_DIR}")
    string(JOIN " " command cuda-arch build ${ARGN} -- cmake --build "${folder}")
    set(${out} "${command}" PARENT_SCOPE)
  endif()
endfunction()
