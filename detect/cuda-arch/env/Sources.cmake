# Adds the env command to cuda_arch_core. Paths start at the tool's folder.

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS env/packages.json)
file(READ env/packages.json packages)
configure_file(env/packages.cpp.in packages.cpp @ONLY)

target_sources(
  cuda_arch_core
  PRIVATE
    env/compilers.cpp
    env/disk.cpp
    env/environment.cpp
    env/inventory.cpp
    env/known.cpp
    env/layout.cpp
    env/links.cpp
    env/loaded.cpp
    env/metadata.cpp
    env/standing.cpp
    env/usage.cpp
    report/env.cpp
    report/env_advice.cpp
    report/env_change.cpp
    report/env_notes.cpp
    report/env_repair.cpp
    "${CMAKE_CURRENT_BINARY_DIR}/packages.cpp"
)
