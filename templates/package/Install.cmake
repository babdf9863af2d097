# Install rules and packages. The installed tree keeps the repository's layout, since the module
# finds the probe, the templates and the tool's sources relative to itself.

include(CMakePackageConfigHelpers)

set(destination share/CudaArchSelect)
set(version_file "${PROJECT_BINARY_DIR}/CudaArchSelectConfigVersion.cmake")
write_basic_package_version_file("${version_file}" COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
install(
  FILES "${CMAKE_CURRENT_LIST_DIR}/CudaArchSelectConfig.cmake" "${version_file}"
  DESTINATION ${destination}
)
install(
  DIRECTORY cmake detect templates DESTINATION ${destination} PATTERN package EXCLUDE
  PATTERN ".*" EXCLUDE
)
install(DIRECTORY docs DESTINATION share/doc/cuda-arch-select)
install(FILES README.md CHANGELOG.md LICENSE DESTINATION share/doc/cuda-arch-select)
if(CUDA_ARCH_BUILD_TOOL)
  install(TARGETS cuda-arch RUNTIME DESTINATION bin)
endif()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_NAME cuda-arch-select)
  set(CPACK_PACKAGE_CONTACT "The CudaArchSelect authors")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "cmake (>= 3.22), g++")
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ${CUDA_ARCH_BUILD_TOOL})
  include(CPack)
endif()
