# Gather: building and running the probe in detect/probe.

# Tries one compiler command on the probe. Sets `log` to "" on success, else to what it said.
function(_cuda_arch_try_compiler style)
  if(style STREQUAL "msvc")
    set(arguments /nologo "${source}" "/Fe${output}")
  elseif(style STREQUAL "nvcc")
    set(
      arguments
      -x
      c++
      --cudart
      none
      "${source}"
      -o
      "${output}"
    )
  else()
    set(
      arguments
      -x
      c++
      "${source}"
      -o
      "${output}"
    )
  endif()
  if(style STREQUAL "lean")
    # A quarter faster, as the probe needs neither the C++ library nor exceptions.
    list(
      APPEND arguments
      -pipe
      -std=c++98
      -fno-exceptions
      -fno-asynchronous-unwind-tables
      -nodefaultlibs
      -lc
    )
  endif()
  if(CMAKE_HOST_SYSTEM_NAME STREQUAL "Linux")
    list(APPEND arguments -ldl)
  endif()
  execute_process(
    COMMAND ${ARGN} ${arguments}
    WORKING_DIRECTORY "${folder}"
    OUTPUT_VARIABLE printed
    ERROR_VARIABLE printed
    RESULT_VARIABLE result
    TIMEOUT 120
  )
  if(result EQUAL 0 AND EXISTS "${output}")
    set(log "" PARENT_SCOPE)
  elseif(NOT printed STREQUAL "")
    set(log "${ARGV1} said: ${printed}" PARENT_SCOPE)
  endif()
endfunction()

# Compiles `source` to `output` with the first compiler that can. Sets `log` to "" on success.
# The compiler is called directly: try_compile is slow, and cannot run while CUDA is being enabled.
function(_cuda_arch_compile_probe)
  set(log "no C++ compiler was found")
  separate_arguments(arguments NATIVE_COMMAND "${CMAKE_CXX_COMPILER_ARG1}")
  set(styles gnu)
  if(CMAKE_HOST_WIN32)
    set(styles msvc gnu)
  elseif(CMAKE_HOST_SYSTEM_NAME STREQUAL "Linux")
    set(styles lean gnu)
  endif()
  foreach(
    compiler
    IN
    ITEMS "${CMAKE_CXX_COMPILER}" "${CMAKE_CUDA_HOST_COMPILER}" "$ENV{CXX}" c++ g++ clang++
  )
    foreach(style IN LISTS styles)
      if(log AND compiler)
        _cuda_arch_try_compiler(${style} ${compiler} ${arguments})
      endif()
    endforeach()
    set(arguments "")
  endforeach()

  if(log AND toolkit_clang)
    _cuda_arch_try_compiler(gnu "${toolkit_compiler}")
  elseif(log AND toolkit_compiler)
    # nvcc sets up Visual Studio's environment itself, once told where cl.exe is.
    if(CMAKE_GENERATOR MATCHES "Visual Studio")
      cmake_path(GET CMAKE_LINKER PARENT_PATH host)
      set(arguments -ccbin "${host}")
    endif()
    _cuda_arch_try_compiler(nvcc "${toolkit_compiler}" ${arguments})
  elseif(log AND CMAKE_HOST_WIN32)
    _cuda_arch_try_compiler(msvc cl)
  endif()
  set(log "${log}" PARENT_SCOPE)
endfunction()

# Builds the probe in a folder unless it is there already. Sets `program`, and `log` on failure.
function(_cuda_arch_build_probe folder)
  cmake_path(SET sources NORMALIZE "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../../detect/probe")
  set(source "${sources}/probe.cpp")
  if(NOT EXISTS "${source}")
    set(log "${source} is missing; keep the cmake and detect folders side by side" PARENT_SCOPE)
    return()
  endif()

  # The name follows the sources, so a build folder outlives an update of the module.
  file(MD5 "${source}" hashes)
  foreach(
    name
    IN
    ITEMS detect driver_api library machine nvml print
  )
    file(MD5 "${sources}/${name}.hpp" hash)
    string(APPEND hashes ${hash})
  endforeach()
  string(MD5 hash "${hashes}")
  set(program "${folder}/probe-${hash}.exe")
  set(log "")
  if(NOT EXISTS "${program}")
    file(MAKE_DIRECTORY "${folder}")
    set(output "${folder}/unfinished.exe")
    _cuda_arch_compile_probe()
    if(NOT log)
      file(RENAME "${output}" "${program}")
    endif()
  endif()
  set(program "${program}" PARENT_SCOPE)
  set(log "${log}" PARENT_SCOPE)
endfunction()

# A machine file that only says what went wrong.
function(_cuda_arch_failed_probe out status problem)
  _cuda_arch_shown(problem "${problem}")
  _cuda_arch_json_string(problem "${problem}")
  set(
    ${out}
    "{\"schema\": 1, \"status\": \"${status}\", \"problem\": ${problem}, \"gpus\": []}"
    PARENT_SCOPE
  )
endfunction()

# Runs the built probe. Whatever the driver does to it, the result is a well-formed machine file.
function(_cuda_arch_run_probe out program)
  set(seconds 20)
  execute_process(
    COMMAND "${program}"
    OUTPUT_VARIABLE printed
    ERROR_QUIET
    RESULT_VARIABLE result
    TIMEOUT ${seconds}
    OUTPUT_STRIP_TRAILING_WHITESPACE
    ENCODING UTF8
  )
  # NVML's stub prints a banner; that is no fault where no driver was found behind it.
  if(printed MATCHES "({\"schema\": 1, \"status\": \"(stub|no-driver)\".*)")
    set(printed "${CMAKE_MATCH_1}")
  endif()
  set(error "noise")
  if(printed MATCHES "^{\"schema\": 1, \"status\": .*]}$")
    string(JSON count ERROR_VARIABLE error LENGTH "[${printed}]")
  endif()

  if(result MATCHES "timeout")
    _cuda_arch_failed_probe(printed broken "the driver did not answer within ${seconds} seconds")
  elseif(NOT result EQUAL 0)
    _cuda_arch_failed_probe(printed broken "the probe died while asking the driver (${result})")
  elseif(error OR NOT count EQUAL 1)
    string(REGEX REPLACE "{\"schema\": 1, .*]}" "" noise "${printed}")
    _cuda_arch_failed_probe(printed broken "the probe's output was garbled: ${noise}")
  endif()
  set(${out} "${printed}" PARENT_SCOPE)
endfunction()

# This machine as a machine file. The probe runs once a configure.
function(_cuda_arch_probe out)
  _cuda_arch_property(machine GLOBAL PROPERTY _cuda_arch_probed)
  if(machine STREQUAL "")
    set(folder "${CMAKE_BINARY_DIR}/CMakeFiles/CudaArchSelect")
    if(CMAKE_SCRIPT_MODE_FILE)
      foreach(base IN ITEMS "${CMAKE_BINARY_DIR}" /tmp "$ENV{TEMP}" "$ENV{TMPDIR}")
        if(IS_DIRECTORY "${base}")
          string(RANDOM LENGTH 16 name)
          cmake_path(ABSOLUTE_PATH base NORMALIZE)
          set(folder "${base}/cuda-arch-${name}")
        endif()
      endforeach()
    endif()
    _cuda_arch_build_probe("${folder}")
    if(log)
      _cuda_arch_failed_probe(machine no-probe "the GPU probe could not be built: ${log}")
    else()
      _cuda_arch_run_probe(machine "${program}")
    endif()
    if(CMAKE_SCRIPT_MODE_FILE)
      file(REMOVE_RECURSE "${folder}")
    endif()
    set_property(GLOBAL PROPERTY _cuda_arch_probed "${machine}")
  endif()
  set(${out} "${machine}" PARENT_SCOPE)
endfunction()
