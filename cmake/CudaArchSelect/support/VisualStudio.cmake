# Visual Studio's installations, their compilers, and the toolkits that its generator can use.

_cuda_arch_use(support/Search)

# The installations that count, as escaped folders: the generator's, or else all.
function(_cuda_arch_studios out)
  set(folders "")
  if(CMAKE_GENERATOR MATCHES "Visual Studio")
    string(REGEX REPLACE ",[a-z]+=.*" "" folders "${CMAKE_GENERATOR_INSTANCE}")
  endif()
  if(folders STREQUAL "")
    _cuda_arch_environment(programs "ProgramFiles(x86)")
    execute_process(
      COMMAND "${programs}/Microsoft Visual Studio/Installer/vswhere.exe" -products * -prerelease
              -property installationPath -utf8
      OUTPUT_VARIABLE folders
      ERROR_QUIET
      TIMEOUT 20 ENCODING UTF8
    )
  endif()
  string(REPLACE "\\" "/" folders "${folders}")
  _cuda_arch_escape(folders "${folders}")
  string(REGEX MATCHALL "[^\r\n]+" folders "${folders}")
  set(${out} "${folders}" PARENT_SCOPE)
endfunction()

# Compiles a program in the prompt that a vcvars64.bat sets up, and gives what that prints. Paths go
# by the environment, which cmd neither splits nor reads in another code page.
function(_cuda_arch_compile_in_prompt out vcvars source program)
  # cmake-lint: disable=C0103
  foreach(name IN ITEMS vcvars source program)
    cmake_path(NATIVE_PATH ${name} path)
    set(ENV{_cuda_arch_${name}} "${path}")
  endforeach()
  cmake_path(GET program PARENT_PATH folder)
  file(
    WRITE "${folder}/compile.bat"
    [[
@set VSCMD_SKIP_SENDTELEMETRY=1
@set "VSCMD_START_DIR=%CD%"
@call "%_cuda_arch_vcvars%" >nul
@cl /nologo "%_cuda_arch_source%" "/Fe%_cuda_arch_program%"
]]
  )
  execute_process(
    COMMAND cmd /d /c .\\compile.bat WORKING_DIRECTORY "${folder}" OUTPUT_VARIABLE printed
    ERROR_VARIABLE printed TIMEOUT 120
  )
  foreach(name IN ITEMS vcvars source program)
    unset(ENV{_cuda_arch_${name}})
  endforeach()
  set(${out} "${printed}" PARENT_SCOPE)
endfunction()

# The installations' compilers for x64, as escaped paths; within each, the newest first.
function(_cuda_arch_studio_compilers out)
  _cuda_arch_studios(studios)
  _cuda_arch_files_under(files "${studios}" VC/Tools/MSVC/*/bin/Hostx64/x64/cl.exe)
  list(SORT files COMPARE NATURAL ORDER DESCENDING)
  set(${out} "${files}" PARENT_SCOPE)
endfunction()

# What the path of such a compiler says: its `studio` folder, its toolset's `version` such as
# 14.44.35207, and the `platform` toolset of that, such as v143.
function(_cuda_arch_toolset_of out compiler)
  string(REGEX MATCH "^(.*)/VC/Tools/MSVC/(14\\.([0-9])[0-9.]*)/" ignored "${compiler}")
  set(${out}.studio "${CMAKE_MATCH_1}" PARENT_SCOPE)
  set(${out}.version "${CMAKE_MATCH_2}" PARENT_SCOPE)
  string(REPLACE v144 v143 platform v14${CMAKE_MATCH_3}) # Visual Studio 2022 outlasted its numbers
  set(${out}.platform ${platform} PARENT_SCOPE)
endfunction()

# The compiler that the generator takes for a platform toolset and a `version`, which may be "".
function(_cuda_arch_toolset_compiler out platform version)
  set(${out} "" PARENT_SCOPE)
  string(REGEX MATCH "^[0-9]+\\.[0-9]+" version "${version}")
  _cuda_arch_studio_compilers(files)
  foreach(compiler IN LISTS files)
    _cuda_arch_unescape(compiler "${compiler}")
    _cuda_arch_toolset_of(toolset "${compiler}")
    if(toolset.platform STREQUAL platform AND toolset.version MATCHES "^${version}")
      set(${out} "${compiler}" PARENT_SCOPE)
      break()
    endif()
  endforeach()
endfunction()

# The value for -T cuda= that selects the toolkit in a folder: its version if the generator's Visual
# Studio knows it, else the folder. "" if it lacks the files for MSBuild, as conda's and pip's do.
function(_cuda_arch_cuda_toolset out version root)
  _cuda_arch_studios(studio)
  string(REGEX MATCH "[0-9]+" major "${CMAKE_GENERATOR}")
  set(props "BuildCustomizations/CUDA ${version}.props")
  _cuda_arch_files_under(
    known "${studio}" "MSBuild/Microsoft/VC/v${major}0/${props}"
    "Common7/IDE/VC/VCTargets/${props}"
  )
  set(${out} "" PARENT_SCOPE)
  if(known)
    set(${out} ${version} PARENT_SCOPE)
  elseif(IS_DIRECTORY "${root}/extras/visual_studio_integration/MSBuildExtensions")
    set(${out} "${root}" PARENT_SCOPE)
  endif()
endfunction()

# Where NVIDIA's installer has put a version, or would.
function(_cuda_arch_installer_folder out version)
  string(REPLACE "." "_" name "CUDA_PATH_V${version}")
  _cuda_arch_environment(folder ${name})
  if(NOT IS_DIRECTORY "${folder}")
    _cuda_arch_environment(folder ProgramW6432)
    string(APPEND folder "/NVIDIA GPU Computing Toolkit/CUDA/v${version}")
  endif()
  file(TO_CMAKE_PATH "${folder}" folder)
  set(${out} "${folder}" PARENT_SCOPE)
endfunction()

# The nvcc that the generator's toolset means. CMake learns it only from a compile that works.
function(_cuda_arch_toolset_nvcc out)
  _cuda_arch_variable(root CMAKE_VS_PLATFORM_TOOLSET_CUDA_CUSTOM_DIR)
  if(root STREQUAL "")
    _cuda_arch_installer_folder(root "${CMAKE_VS_PLATFORM_TOOLSET_CUDA}")
  endif()
  file(TO_CMAKE_PATH "${root}" root)
  if(IS_DIRECTORY "${root}/nvcc") # an unpacked installer
    string(APPEND root /nvcc)
  endif()
  set(${out} "${root}/bin/nvcc.exe" PARENT_SCOPE)
endfunction()
