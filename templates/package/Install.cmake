# Install rules and packages.

include("${CMAKE_CURRENT_LIST_DIR}/Module.cmake")

_cuda_arch_install_module(share/CudaArchSelect)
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
