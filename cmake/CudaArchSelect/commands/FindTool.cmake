# Getting the cuda-arch tool for cuda_arch_verify.

# Where pip, pipx and uv put programs, which is often not on PATH: the active environment, that of
# the project's Python, and the user's.
function(_cuda_arch_python_program_folders out)
  set(folders "")
  foreach(python IN ITEMS Python_EXECUTABLE Python3_EXECUTABLE PYTHON_EXECUTABLE)
    _cuda_arch_variable(program ${python})
    get_filename_component(folder "${program}" DIRECTORY)
    list(APPEND folders "${folder}")
  endforeach()
  foreach(name IN ITEMS VIRTUAL_ENV CONDA_PREFIX HOME USERPROFILE)
    if(DEFINED ENV{${name}})
      cmake_path(SET folder "$ENV{${name}}")
      if(name MATCHES "HOME|USERPROFILE")
        string(APPEND folder /.local)
      endif()
      list(APPEND folders "${folder}")
    endif()
  endforeach()
  set(${out} "${folders}" PARENT_SCOPE)
endfunction()

# Finds cuda-arch, or has it built for this machine. `out_builder` gets the target that builds it,
# or "".
function(_cuda_arch_find_tool out out_builder)
  # One that was installed with the module comes first: by cmake --install, or from a wheel.
  _cuda_arch_own_path(installed ../../bin)
  _cuda_arch_own_path(packages ..)
  set(site "/[Ll]ib(64)?/(python[^/]*/)?(site|dist)-packages/?$")
  string(REGEX REPLACE "${site}" "" prefix "${packages}")
  _cuda_arch_own_path(sources detect/cuda-arch)
  _cuda_arch_python_program_folders(python)
  find_program(
    CUDA_ARCH_TOOL cuda-arch
    HINTS "${installed}" "${prefix}/bin" "${prefix}/Scripts"
    PATHS ${python}
    PATH_SUFFIXES bin Scripts
    DOC "The cuda-arch program, for cuda_arch_verify"
    NO_CMAKE_FIND_ROOT_PATH
  )
  if(CUDA_ARCH_TOOL)
    set(${out} "${CUDA_ARCH_TOOL}" PARENT_SCOPE)
    set(${out_builder} "" PARENT_SCOPE)
    return()
  endif()

  # A build of its own keeps the tool's libraries, and a cross compiler, out of each other's way.
  set(folder "${CMAKE_BINARY_DIR}/CMakeFiles/CudaArchSelect/tool")
  set(${out} "${folder}/cuda-arch" PARENT_SCOPE)
  set(${out_builder} cuda_arch_tool PARENT_SCOPE)
  if(TARGET cuda_arch_tool)
    return()
  endif()
  set(for_host "")
  if(CMAKE_CROSSCOMPILING)
    set(for_host --unset=CXX --unset=CXXFLAGS --unset=LDFLAGS --unset=CMAKE_TOOLCHAIN_FILE)
  endif()
  execute_process(
    COMMAND
      "${CMAKE_COMMAND}" -E env ${for_host} "${CMAKE_COMMAND}" -G "${CMAKE_GENERATOR}" -S
      "${sources}" -B "${folder}" -DCMAKE_BUILD_TYPE=Release
      "-DCMAKE_MAKE_PROGRAM=${CMAKE_MAKE_PROGRAM}"
      "-DCMAKE_RUNTIME_OUTPUT_DIRECTORY_RELEASE=${folder}"
    OUTPUT_QUIET
    ERROR_VARIABLE printed
    RESULT_VARIABLE result
  )
  if(NOT result EQUAL 0)
    string(REGEX REPLACE "^[^\n]*\n +|  +" "" printed "${printed}")
    _cuda_arch_shown(printed "${printed}")
    set(packages "nlohmann-json3-dev libcli11-dev libarchive-dev libzstd-dev liblz4-dev zlib1g-dev")
    set(fixes "download the cuda_arch wheel for this system from CudaArchSelect's release, and")
    string(APPEND fixes "\n      pip install <that file>")
    if(CMAKE_HOST_SYSTEM_NAME STREQUAL "Linux")
      set(fix "install its libraries, and it will be built%3B on Debian or Ubuntu")
      list(APPEND fixes "${fix}\n      apt install ${packages}")
    endif()
    list(APPEND fixes "put cuda-arch on PATH, or name it with\n      -DCUDA_ARCH_TOOL=<its path>")
    _cuda_arch_describe_fixes(fixes "${fixes}")
    set(text "cuda_arch_verify needs the cuda-arch tool, which is neither installed nor buildable.")
    _cuda_arch_say(error no-toolkit "${text}" "Cause    ${printed}" "${fixes}")
    _cuda_arch_tell()
  endif()
  add_custom_target(
    cuda_arch_tool COMMAND "${CMAKE_COMMAND}" --build "${folder}" --config Release
    COMMENT "Building cuda-arch" VERBATIM
  )
endfunction()
