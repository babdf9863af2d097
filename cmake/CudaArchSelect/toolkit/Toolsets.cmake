# Words for choosing Visual Studio's compiler and toolkit: -T for its generator, else a prompt.

_cuda_arch_use(support/Shell support/VisualStudio)

# The -T flag with some fields changed. The further arguments are escaped, and such as v143 or
# cuda=12.9. The user's other fields stay.
function(_cuda_arch_toolset_flag out)
  _cuda_arch_variable(given CMAKE_GENERATOR_TOOLSET)
  _cuda_arch_escape(fields "${given}")
  string(REPLACE "," ";" fields "${fields}")
  foreach(field IN LISTS ARGN)
    if(field MATCHES "^([a-z]+=)")
      list(FILTER fields EXCLUDE REGEX "^${CMAKE_MATCH_1}")
      list(APPEND fields "${field}")
    else() # the platform toolset comes first, and the version belonged to the old one
      list(FILTER fields EXCLUDE REGEX "^([^=]*|version=.*)$")
      list(PREPEND fields "${field}")
    endif()
  endforeach()
  list(JOIN fields "," value)
  _cuda_arch_unescape(value "${value}")
  _cuda_arch_shell_word(value "${value}")
  set(${out} "-T ${value}" PARENT_SCOPE)
endfunction()

# The escaped field that selects a toolkit, whose folder is `root` if it is installed.
function(_cuda_arch_cuda_field out version root)
  _cuda_arch_cuda_toolset(value ${version} "${root}")
  if(value STREQUAL "")
    set(value ${version})
  endif()
  _cuda_arch_escape(field "cuda=${value}")
  set(${out} "${field}" PARENT_SCOPE)
endfunction()

# How to take an installed cl.exe: escaped `steps`, and for the generator the `fields` of -T. It
# cannot simply be named, since its headers and libraries come from the prompt.
function(_cuda_arch_take_msvc out compiler)
  _cuda_arch_toolset_of(toolset "${compiler}")
  set(steps "")
  set(fields "")
  if(CMAKE_GENERATOR MATCHES "Visual Studio")
    set(fields ${toolset.platform})
    _cuda_arch_toolset_compiler(usual ${toolset.platform} "")
    if(NOT usual STREQUAL compiler)
      list(APPEND fields version=${toolset.version})
    endif()
  else()
    _cuda_arch_quoted(vcvars cmd "${toolset.studio}/VC/Auxiliary/Build/vcvars64.bat")
    string(REPLACE "/" "\\" vcvars "${vcvars}")
    string(REGEX MATCH "^[0-9]+\\.[0-9]+" version "${toolset.version}")
    _cuda_arch_escape(
      steps "in a new Command Prompt (cmd.exe), run\n      ${vcvars} -vcvars_ver=${version}\n"
    )
  endif()
  set(${out}.steps "${steps}" PARENT_SCOPE)
  set(${out}.fields "${fields}" PARENT_SCOPE)
endfunction()
