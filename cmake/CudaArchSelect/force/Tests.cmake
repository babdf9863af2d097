# The results of compiler tests that ran under CUDA_ARCH_FORCE. A test of a flag for an architecture
# always succeeds there, so they are forgotten when force is turned off. Other results stay.
#
# Before each test the names in the cache are written down, and a forced one leaves a file behind.
# Both are on disk, since the configure may fail before they are looked at.

_cuda_arch_use(force/Wrapper)

# Notes the results that have come since the last test began, if that was forced; or `all` results.
function(_cuda_arch_note_forced_tests all)
  # cmake-lint: disable=C0103
  _cuda_arch_force_folder(folder)
  if(NOT all AND NOT EXISTS "${folder}/test-was-forced")
    return()
  endif()
  set(before "")
  if(NOT all AND EXISTS "${folder}/before-test")
    file(READ "${folder}/before-test" before)
  endif()
  get_directory_property(names CACHE_VARIABLES)
  list(REMOVE_ITEM names "" ${before})
  _cuda_arch_cached(results _cuda_arch_forced_tests)
  foreach(name IN LISTS names)
    _cuda_arch_property(type CACHE "${name}" PROPERTY TYPE)
    _cuda_arch_property(help CACHE "${name}" PROPERTY HELPSTRING)
    if(type STREQUAL "INTERNAL" AND help MATCHES "^(Test |Have |Result of (TRY|try)_)")
      list(APPEND results "${name}")
    endif()
  endforeach()
  list(REMOVE_DUPLICATES results)
  set(_cuda_arch_forced_tests "${results}" CACHE INTERNAL "")
  file(REMOVE "${folder}/test-was-forced")
endfunction()

# A variable_watch callback for the start of any test.
function(_cuda_arch_before_test name access)
  if(access MATCHES "READ")
    _cuda_arch_note_forced_tests(FALSE)
    _cuda_arch_force_folder(folder)
    get_directory_property(names CACHE_VARIABLES)
    file(WRITE "${folder}/before-test" "${names}")
  endif()
endfunction()

# Has those tests run again.
function(_cuda_arch_forget_forced_tests)
  _cuda_arch_cached(results _cuda_arch_forced_tests)
  foreach(name IN LISTS results ITEMS _cuda_arch_forced_tests)
    _cuda_arch_is_from_command_line(given "${name}")
    if(NOT given)
      unset("${name}" CACHE)
    endif()
  endforeach()
endfunction()
