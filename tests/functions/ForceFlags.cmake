# For tests/force/test_force_wrapper.py, which writes many calls of this function into one script.
include("${CMAKE_CURRENT_LIST_DIR}/Expect.cmake")
_cuda_arch_use(architectures/CompilerFlags force/Rule)

# Prints the list that the audit expects of a forced command. `text` has one word on each line.
function(_cuda_arch_print_forced wanted entries text output)
  _cuda_arch_escape(text "${text}")
  string(REPLACE "\n" ";" words "${text}")
  _cuda_arch_architecture_flags(flags "${words}")
  _cuda_arch_compile_settings(settings "${entries}" "${flags}" ${output} "")
  _cuda_arch_rewritten_settings(settings "${settings}" "${wanted}")
  set(settings.entries alone)
  if(NOT settings STREQUAL "")
    _cuda_arch_settings_fields(settings "${settings}")
  endif()
  message(STATUS "${settings.entries}")
endfunction()
