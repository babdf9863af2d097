# For tests/architectures/test_flags.py, which writes many calls of this function into one script.
include("${CMAKE_CURRENT_LIST_DIR}/Expect.cmake")
_cuda_arch_use(architectures/CompilerFlags)

# Prints what a command builds, as fields between bars. `text` has one word on each line.
# The toolkit is the record known<version>.
function(_cuda_arch_print_build version clang entries text output native)
  set(known${version}.clang "${clang}")
  _cuda_arch_escape(text "${text}")
  string(REPLACE "\n" ";" words "${text}")
  _cuda_arch_architecture_flags(flags "${words}")
  _cuda_arch_read_compiler_flags(it "${entries}" "${flags}" ${output} known${version} "${native}")
  message(STATUS "${it.codes}|${it.basis}|${it.lacking}|${it.compressed}|${it.refusal}")
endfunction()
