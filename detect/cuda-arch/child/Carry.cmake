# Puts a small shared library into the program, so that the program stays one file.
# As a script, this writes the bytes of LIBRARY to SOURCE as the constant SYMBOL.

if(CMAKE_SCRIPT_MODE_FILE)
  file(READ "${LIBRARY}" digits HEX)
  file(SIZE "${LIBRARY}" size)
  string(REGEX REPLACE ".." "\\\\x\\0" bytes "${digits}")
  file(
    WRITE "${SOURCE}"
    "#include <string_view>\n\nnamespace cuda_arch {\n"
    "extern const std::string_view ${SYMBOL};\n"
    "const std::string_view ${SYMBOL}(\"${bytes}\", ${size}); // NOLINT\n}\n"
  )
  return()
endif()

# Makes the target `library` of the remaining arguments, and gives cuda_arch_core its bytes as
# `extern const Text <symbol>`. It is loaded into other people's programs, so it is always small and
# never sanitized, and it may not use the C++ runtime. It exports only what it marks as visible.
function(cuda_arch_carry symbol library)
  add_library(${library} MODULE ${ARGN})
  set_target_properties(${library} PROPERTIES UNITY_BUILD OFF CXX_VISIBILITY_PRESET hidden)
  set_target_properties(${library} PROPERTIES INTERPROCEDURAL_OPTIMIZATION OFF SKIP_BUILD_RPATH ON)
  target_compile_features(${library} PRIVATE cxx_std_17)
  target_include_directories(${library} PRIVATE .)
  target_compile_options(
    ${library} PRIVATE -Os -fno-exceptions -fno-rtti -fno-threadsafe-statics -fno-sanitize=all
  )
  target_link_options(${library} PRIVATE -s -fno-sanitize=all)
  if(WIN32)
    target_link_options(${library} PRIVATE -static)
  else()
    target_link_options(${library} PRIVATE LINKER:--as-needed,--no-undefined)
  endif()

  set(source "${CMAKE_CURRENT_BINARY_DIR}/${library}_bytes.cpp")
  add_custom_command(
    OUTPUT "${source}"
    COMMAND "${CMAKE_COMMAND}" "-DLIBRARY=$<TARGET_FILE:${library}>" "-DSOURCE=${source}"
            -DSYMBOL=${symbol} -P "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
    DEPENDS ${library} "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
    COMMENT "Carrying ${library}"
    VERBATIM
  )
  target_sources(cuda_arch_core PRIVATE "${source}")
  set_property(SOURCE "${source}" PROPERTY COMPILE_OPTIONS -Wno-overlength-strings)
endfunction()
