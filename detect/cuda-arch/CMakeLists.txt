# The cuda-arch tool. Builds as a subdirectory, or by itself beside ../probe and ../../cmake.
cmake_minimum_required(VERSION 3.22...4.5)
project(cuda-arch LANGUAGES CXX)

option(CUDA_ARCH_STATIC_TOOL "Link cuda-arch statically, but for glibc" OFF)
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux" AND NOT MINGW)
  message(FATAL_ERROR "cuda-arch builds only for Linux, and for Windows with MinGW.")
endif()
string(TOLOWER ${CMAKE_SYSTEM_NAME} system)

include(Dependencies.cmake)
if(cuda_arch_missing)
  list(JOIN cuda_arch_missing ", " names)
  message(
    FATAL_ERROR
      "cuda-arch needs libraries that were not found: ${names}. On Debian or Ubuntu:\n"
      "  apt install nlohmann-json3-dev libcli11-dev libarchive-dev libzstd-dev liblz4-dev"
      " zlib1g-dev\n"
      "In a clone of the repository, scripts/install gets them, also without root."
  )
endif()

get_filename_component(sources_root ../.. ABSOLUTE)
set(module "${sources_root}/cmake/CudaArchSelect")
set_property(
  DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${module}/compatibility.json"
                            "${module}/names.json" "${module}/spellings.json" "${module}/VERSION"
)
file(READ "${module}/compatibility.json" compatibility)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${module}/advice.json")
file(READ "${module}/advice.json" advice)
file(READ "${module}/names.json" names)
file(READ "${module}/spellings.json" spellings)
file(STRINGS "${module}/VERSION" version)
configure_file(gpu/embedded.cpp.in embedded.cpp @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS env/packages.json)
file(READ env/packages.json packages)
configure_file(env/packages.cpp.in packages.cpp @ONLY)

# A folder includes only those before it, which a test checks.
add_library(
  cuda_arch_core STATIC
  base/code.cpp
  base/glob.cpp
  base/hwcaps.cpp
  base/source.cpp
  base/system_${system}.cpp
  base/terminal.cpp
  base/text.cpp
  gpu/detect.cpp
  gpu/generations.cpp
  gpu/gpu.cpp
  gpu/names.cpp
  gpu/spellings.cpp
  gpu/table.cpp
  gpu/unknown.cpp
  paste/cells.cpp
  paste/csv.cpp
  paste/machine.cpp
  paste/machine_file.cpp
  paste/pasted.cpp
  paste/saved.cpp
  paste/sightings.cpp
  paste/stated.cpp
  binary/archive/ar.cpp
  binary/archive/inflate.cpp
  binary/archive/input.cpp
  binary/archive/layers.cpp
  binary/archive/sequence.cpp
  binary/archive/zip.cpp
  binary/containers.cpp
  binary/cpu.cpp
  binary/cubin.cpp
  binary/device_code.cpp
  binary/dlls.cpp
  binary/elf.cpp
  binary/entry.cpp
  binary/fatbin.cpp
  binary/format.cpp
  binary/host_elf.cpp
  binary/host_pe.cpp
  binary/image.cpp
  binary/loader.cpp
  binary/ptx.cpp
  binary/runtime.cpp
  binary/scan.cpp
  binary/scanner.cpp
  binary/tile.cpp
  verdict/blame.cpp
  verdict/cases.cpp
  verdict/explain.cpp
  verdict/gate.cpp
  verdict/judge.cpp
  verdict/partial.cpp
  verdict/refusal.cpp
  verdict/rule.cpp
  verdict/rulings.cpp
  verdict/separable.cpp
  verdict/survey.cpp
  verdict/vendor.cpp
  report/advice.cpp
  report/json.cpp
  report/problem.cpp
  report/remedies.cpp
  report/text.cpp
  options/options.cpp
  child/child.cpp
  child/child_${system}.cpp
  child/places.cpp
  child/places_${system}.cpp
  detect/command.cpp
  detect/report.cpp
  check/command.cpp
  check/json.cpp
  check/text.cpp
  coverage/command.cpp
  coverage/coverage.cpp
  coverage/json.cpp
  coverage/text.cpp
  env/command.cpp
  env/compilers.cpp
  env/disk.cpp
  env/environment.cpp
  env/inventory.cpp
  env/known.cpp
  env/layout.cpp
  env/links.cpp
  env/loaded.cpp
  env/metadata.cpp
  env/report/advice.cpp
  env/report/change.cpp
  env/report/json.cpp
  env/report/notes.cpp
  env/report/repair.cpp
  env/report/text.cpp
  env/standing.cpp
  env/usage.cpp
  module/command.cpp
  build/choice.cpp
  build/command_${system}.cpp
  build/objections.cpp
  build/records.cpp
  build/tally.cpp
  run/channel.cpp
  run/command.cpp
  run/errors.cpp
  run/fault.cpp
  run/injection.cpp
  run/inquiry.cpp
  run/json.cpp
  run/judged.cpp
  run/listener/process_${system}.cpp
  run/logged.cpp
  run/owners.cpp
  run/processes.cpp
  run/text.cpp
  run/watch.cpp
  verify/parts.cpp
  verify/plan.cpp
  verify/verify.cpp
  "${CMAKE_CURRENT_BINARY_DIR}/embedded.cpp"
  "${CMAKE_CURRENT_BINARY_DIR}/packages.cpp"
)
# As one file it compiles in a quarter of the time. Whatever includes <windows.h> stays apart.
# Clang's analyser follows a file's includes only if its name has "UnifiedSource".
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set_target_properties(cuda_arch_core PROPERTIES UNITY_BUILD ON)
endif()
set_target_properties(cuda_arch_core PROPERTIES UNITY_BUILD_MODE GROUP)
get_target_property(sources cuda_arch_core SOURCES)
list(FILTER sources EXCLUDE REGEX "_${system}.cpp$|^(binary/archive/sequence|gpu/detect)")
set_property(SOURCE ${sources} PROPERTY UNITY_GROUP UnifiedSource)
target_compile_features(cuda_arch_core PUBLIC cxx_std_17)
target_include_directories(cuda_arch_core PUBLIC .)
target_include_directories(
  cuda_arch_core SYSTEM PUBLIC ${LibArchive_INCLUDE_DIRS} "${cuda_arch_zstd_include}"
                               "${cuda_arch_lz4_include}" ${ZLIB_INCLUDE_DIRS}
)
target_link_libraries(
  cuda_arch_core PUBLIC nlohmann_json::nlohmann_json Threads::Threads ${CMAKE_DL_LIBS}
)

include(child/Carry.cmake)
cuda_arch_carry(
  kListenerLibrary cuda_arch_listener run/listener/listener.cpp run/listener/host_${system}.cpp
  run/listener/process_${system}.cpp
)
target_link_libraries(cuda_arch_listener PRIVATE ${CMAKE_DL_LIBS})
if(NOT WIN32)
  target_sources(cuda_arch_core PRIVATE child/preload_linux.cpp child/witness_linux.cpp)
  target_sources(cuda_arch_listener PRIVATE run/listener/departures_linux.cpp)
  # The driver keeps a pointer into it.
  target_link_options(cuda_arch_listener PRIVATE LINKER:-z,nodelete)
endif()
if(NOT WIN32)
  foreach(name IN ITEMS environment intercept outputs preload review shared summary toolkits words)
    target_sources(cuda_arch_core PRIVATE build/${name}.cpp)
    set_property(SOURCE build/${name}.cpp PROPERTY UNITY_GROUP UnifiedSource)
  endforeach()
  cuda_arch_carry(kHookLibrary cuda_arch_hook build/hook/hook.cpp)
  # No loop may become a call of the C library, and fewer pages load faster.
  target_compile_options(cuda_arch_hook PRIVATE -fno-builtin)
  target_link_options(cuda_arch_hook PRIVATE -nostartfiles LINKER:-z,now)
endif()

add_executable(cuda-arch main.cpp)
target_compile_definitions(cuda-arch PRIVATE CUDA_ARCH_VERSION="${version}")
target_link_libraries(cuda-arch PRIVATE cuda_arch_core CLI11::CLI11)
# For `cuda-arch module`, before the program is installed.
file(GENERATE OUTPUT "$<TARGET_FILE_DIR:cuda-arch>/cuda-arch-sources.txt" CONTENT "${sources_root}")
if(WIN32)
  enable_language(RC)
  target_sources(cuda-arch PRIVATE base/windows.rc)
  target_compile_options(cuda_arch_core PRIVATE -Wa,-mbig-obj) # over 32,767 sections at -O0
endif()

if(CUDA_ARCH_STATIC_TOOL)
  # glibc stays shared to load the driver.
  set(
    CUDA_ARCH_STATIC_LIBRARIES "archive;nettle;lzma;bz2;z;zstd;lz4"
    CACHE STRING "The tool's libraries and theirs; by default as Debian builds them"
  )
  foreach(name IN LISTS CUDA_ARCH_STATIC_LIBRARIES)
    find_library(cuda_arch_${name}_static lib${name}.a REQUIRED)
    target_link_libraries(cuda_arch_core PUBLIC "${cuda_arch_${name}_static}")
  endforeach()
  target_compile_definitions(cuda_arch_core PRIVATE LIBARCHIVE_STATIC)
  target_link_options(
    cuda-arch PRIVATE -static-libstdc++ -static-libgcc $<$<BOOL:${WIN32}>:-static>
  )
else()
  target_link_libraries(
    cuda_arch_core PUBLIC ${LibArchive_LIBRARIES} "${cuda_arch_zstd_library}"
                          "${cuda_arch_lz4_library}" ${ZLIB_LIBRARIES}
  )
endif()

if(SKBUILD)
  set(licenses "${SKBUILD_METADATA_DIR}/licenses")
  install(TARGETS cuda-arch DESTINATION "${SKBUILD_SCRIPTS_DIR}")
  # Under another name than in the module's own wheel, so that neither removes the other's files.
  include(../../templates/package/Module.cmake)
  _cuda_arch_install_module(cuda_arch PATTERN cuda-arch EXCLUDE)
  install(FILES ../../LICENSE DESTINATION "${licenses}")
  if(CUDA_ARCH_LICENSES) # of the libraries that are linked in
    install(DIRECTORY "${CUDA_ARCH_LICENSES}/" DESTINATION "${licenses}/libraries")
  endif()
endif()
