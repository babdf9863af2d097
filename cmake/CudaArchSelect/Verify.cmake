# cuda_arch_verify: planning the checks that VerifyRun.cmake makes after a target is linked.

# Finds cuda-arch, or has it built for this machine. Sets `tool`, and `builder` to the target that
# builds it, or "".
function(_cuda_arch_find_tool)
  cmake_path(SET root NORMALIZE "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../..")
  find_program(
    CUDA_ARCH_TOOL
    cuda-arch
    HINTS "${root}/../../bin"
    DOC "The cuda-arch program, for cuda_arch_verify"
    NO_CMAKE_FIND_ROOT_PATH
  )
  if(CUDA_ARCH_TOOL)
    set(tool "${CUDA_ARCH_TOOL}" PARENT_SCOPE)
    set(builder "" PARENT_SCOPE)
    return()
  endif()

  # A build of its own keeps the tool's libraries, and a cross compiler, out of each other's way.
  set(folder "${CMAKE_BINARY_DIR}/CMakeFiles/CudaArchSelect/tool")
  set(tool "${folder}/cuda-arch" PARENT_SCOPE)
  set(builder cuda_arch_tool PARENT_SCOPE)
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
      "${root}/detect/cuda-arch" -B "${folder}" -DCMAKE_BUILD_TYPE=Release
      "-DCMAKE_MAKE_PROGRAM=${CMAKE_MAKE_PROGRAM}"
      "-DCMAKE_RUNTIME_OUTPUT_DIRECTORY_RELEASE=${folder}"
    OUTPUT_QUIET
    ERROR_VARIABLE printed
    RESULT_VARIABLE result
  )
  if(NOT result EQUAL 0)
    string(REGEX REPLACE "^[^\n]*\n +|  +" "" printed "${printed}")
    _cuda_arch_shown(printed "${printed}")
    _cuda_arch_refuse(
      no-toolkit
      "cuda_arch_verify needs the cuda-arch tool, which is neither installed nor buildable."
      "Cause    ${printed}"
      "To fix, do one of these:"
      "  - install its libraries, and it will be built; on Debian or Ubuntu"
      "      apt install nlohmann-json3-dev libcli11-dev libarchive-dev libzstd-dev liblz4-dev"
      "  - put cuda-arch on PATH, or name it with"
      "      -DCUDA_ARCH_TOOL=<its path>"
    )
  endif()
  add_custom_target(
    cuda_arch_tool
    COMMAND "${CMAKE_COMMAND}" --build "${folder}" --config Release
    COMMENT "Building cuda-arch"
    VERBATIM
  )
endfunction()

# Has a target checked after each link.
function(_cuda_arch_add_verify target)
  get_target_property(type ${target} TYPE)
  get_target_property(binary ${target} BINARY_DIR)
  get_target_property(known ${target} _cuda_arch_tool)
  if(known)
    return()
  elseif(type STREQUAL "OBJECT_LIBRARY" OR NOT binary STREQUAL CMAKE_CURRENT_BINARY_DIR)
    _cuda_arch_bad_value(
      "The target of cuda_arch_verify"
      ${target}
      "a linked target of the directory that calls it"
    )
  endif()
  _cuda_arch_find_tool()
  if(builder)
    add_dependencies(${target} ${builder})
  endif()
  set(checks "${binary}/CMakeFiles/CudaArchSelect/verify-${target}-$<CONFIG>.json")
  add_custom_command(
    TARGET ${target}
    POST_BUILD
    COMMAND
      "${CMAKE_COMMAND}" "-Dchecks=${checks}" -P
      "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/VerifyRun.cmake"
    COMMENT "Verifying the device code of ${target}"
    VERBATIM
  )
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS "${checks}")
  set_property(TARGET ${target} PROPERTY _cuda_arch_tool "${tool}")
  _cuda_arch_finish_later(_cuda_arch_write_checks ${target})
endfunction()

# The GPUs that a target is verified for. A wide build is also held to each entry of its list.
function(_cuda_arch_verified_gpus out target)
  _cuda_arch_property(excused TARGET ${target} PROPERTY _cuda_arch_excused)
  if(plan_policy STREQUAL "portable" OR NOT machine_gpus)
    _cuda_arch_numbers(numbers "${plan_codes}")
    foreach(cc IN LISTS numbers)
      _cuda_arch_gpu(gpu ${cc} "" "" declared "" "")
      list(APPEND machine_gpus "${gpu}")
    endforeach()
  endif()
  _cuda_arch_owed_gpus(gpus "${excused}")
  set(${out} "${gpus}" PARENT_SCOPE)
endfunction()

# The check of a target for the GPU in the gpu_ variables, as JSON. `libraries` are what it links.
#
# The project's own code is held to --strict. Where its binaries also hold code that need not load,
# from a vendor's archive or a library narrowed by cuda_arch_target, their objects are held to it.
function(_cuda_arch_plan_check out target libraries)
  foreach(name IN ITEMS binaries parts may_fail may_be_partial)
    set(${name} "")
  endforeach()
  set(has_narrowed FALSE)
  set(has_vendor FALSE)
  foreach(library IN LISTS target libraries)
    get_target_property(type ${library} TYPE)
    get_target_property(imported ${library} IMPORTED)
    _cuda_arch_property(excused TARGET ${library} PROPERTY _cuda_arch_excused)
    if(library MATCHES "^CUDA::")
      if(library MATCHES "_static" AND NOT library MATCHES "cudart")
        set(has_vendor TRUE)
      endif()
    elseif(imported AND type STREQUAL "STATIC_LIBRARY")
      list(APPEND parts "$<TARGET_FILE:${library}>")
    elseif(gpu_cc IN_LIST excused AND type STREQUAL "SHARED_LIBRARY")
      list(APPEND may_fail "$<TARGET_FILE:${library}>")
    elseif(gpu_cc IN_LIST excused)
      set(has_narrowed TRUE)
    elseif(NOT imported AND NOT type STREQUAL "INTERFACE_LIBRARY")
      list(APPEND parts "$<TARGET_OBJECTS:${library}>")
      if(library STREQUAL target OR type STREQUAL "SHARED_LIBRARY")
        list(APPEND binaries "$<TARGET_FILE:${library}>")
      endif()
    endif()
  endforeach()
  set(files "${binaries}")
  if(has_narrowed)
    list(APPEND files ${parts})
    list(APPEND may_fail ${binaries})
  elseif(has_vendor)
    list(APPEND files ${parts})
    set(may_be_partial "${binaries}")
  endif()

  _cuda_arch_dotted(capability ${gpu_cc})
  _cuda_arch_known_level()
  string(REPLACE "+" "" level "${level}")
  string(
    CONFIGURE
      [[{"gpu": "@capability@", "driver": "@level@", "files": "@files@",
  "may_fail": "@may_fail@", "may_be_partial": "@may_be_partial@"}]]
    check
    @ONLY
  )
  set(${out} "${check}" PARENT_SCOPE)
endfunction()

# Writes the checks for a target.
function(_cuda_arch_write_checks target)
  _cuda_arch_need(Links Recipe)
  set(config "${CMAKE_BUILD_TYPE}")
  _cuda_arch_link_closure(libraries ${target})
  list(REMOVE_ITEM libraries ${target})
  _cuda_arch_verified_gpus(gpus ${target})
  set(checks "")
  set(separator "")
  foreach(gpu IN LISTS gpus)
    _cuda_arch_gpu_fields("${gpu}")
    _cuda_arch_plan_check(check ${target} "${libraries}")
    string(APPEND checks "${separator}${check}")
    set(separator ",\n ")
  endforeach()
  get_target_property(tool ${target} _cuda_arch_tool)
  get_target_property(binary ${target} BINARY_DIR)
  _cuda_arch_json_string(tool "${tool}")
  set(head "\"target\": \"${target}\", \"tool\": ${tool}, \"on_failure\": \"${request_check}\"")
  file(
    GENERATE OUTPUT "${binary}/CMakeFiles/CudaArchSelect/verify-${target}-$<CONFIG>.json"
    CONTENT "{${head}, \"checks\": [\n ${checks}]}\n"
  )
endfunction()
