# Installing the module, for `cmake --install` and for the tool's wheel. The installed tree keeps
# the repository's layout, since the module finds the probe and the templates relative to itself.

include(CMakePackageConfigHelpers)

# Further arguments go to install(DIRECTORY).
function(_cuda_arch_install_module destination)
  cmake_path(SET root NORMALIZE "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../..")
  file(STRINGS "${root}/cmake/CudaArchSelect/VERSION" version)
  set(version_file "${PROJECT_BINARY_DIR}/CudaArchSelectConfigVersion.cmake")
  write_basic_package_version_file(
    "${version_file}" VERSION ${version} COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT
  )
  install(
    FILES "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/CudaArchSelectConfig.cmake" "${version_file}"
    DESTINATION ${destination}
  )
  install(
    DIRECTORY "${root}/cmake" "${root}/detect" "${root}/templates" DESTINATION ${destination}
    PATTERN package EXCLUDE PATTERN ".*" EXCLUDE ${ARGN}
  )
endfunction()
