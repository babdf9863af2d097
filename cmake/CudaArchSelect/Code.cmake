# Device code, and which GPU loads it. Pure.
#
# A *target* is what the compiler calls an architecture: 86, 90a, 100f. A *code* is one image of a
# target: 86-real for SASS, 86-virtual for PTX. Lists of codes are kept in the order of
# _cuda_arch_sort and take CMake's shorter spelling only on the way out.

# Sets code_target (90a), code_number (90), code_suffix (a) and code_kind (real).
function(_cuda_arch_code_fields code)
  string(REGEX MATCH "^(([0-9]+)([af]?))-(real|virtual)$" code "${code}")
  set(code_target "${CMAKE_MATCH_1}" PARENT_SCOPE)
  set(code_number "${CMAKE_MATCH_2}" PARENT_SCOPE)
  set(code_suffix "${CMAKE_MATCH_3}" PARENT_SCOPE)
  set(code_kind "${CMAKE_MATCH_4}" PARENT_SCOPE)
endfunction()

# Ascending, SASS before PTX, each once.
function(_cuda_arch_sort out codes)
  list(REMOVE_DUPLICATES codes)
  list(TRANSFORM codes REPLACE "^([0-9]+)([af]?)-([a-z]+)$" "\\1 \\3 \\2")
  list(SORT codes COMPARE NATURAL)
  list(TRANSFORM codes REPLACE "^([0-9]+) ([a-z]+) ([af]?)$" "\\1\\3-\\2")
  set(${out} "${codes}" PARENT_SCOPE)
endfunction()

# CMake's shortest spelling: 89-real;89-virtual becomes 89.
function(_cuda_arch_spell out codes)
  set(entries "")
  foreach(code IN LISTS codes)
    _cuda_arch_code_fields(${code})
    if(NOT "${code_target}-real" IN_LIST codes OR NOT "${code_target}-virtual" IN_LIST codes)
      list(APPEND entries ${code})
    elseif(code_kind STREQUAL "virtual")
      list(APPEND entries ${code_target})
    endif()
  endforeach()
  set(${out} "${entries}" PARENT_SCOPE)
endfunction()

# The capabilities that codes or targets name, ascending.
function(_cuda_arch_numbers out codes)
  list(TRANSFORM codes REPLACE "[^0-9].*" "")
  list(REMOVE_DUPLICATES codes)
  list(SORT codes COMPARE NATURAL)
  set(${out} "${codes}" PARENT_SCOPE)
endfunction()

# The rule: whether a code loads on a capability, given a driver that is new enough.
function(_cuda_arch_loads out code cc)
  _cuda_arch_code_fields(${code})
  set(${out} FALSE PARENT_SCOPE)
  if(code_number GREATER cc)
    return()
  elseif(code_number EQUAL cc OR code STREQUAL "${code_number}-virtual")
    set(${out} TRUE PARENT_SCOPE)
    return()
  elseif(code_suffix STREQUAL "a")
    return()
  endif()

  _cuda_arch_capability(code_family ${code_number} family)
  _cuda_arch_capability(gpu_family ${cc} family)
  if(code_suffix STREQUAL "f" AND code_family AND gpu_family)
    if(code_family STREQUAL gpu_family)
      set(${out} TRUE PARENT_SCOPE)
    endif()
    return()
  endif()

  _cuda_arch_capability(code_is_tegra ${code_number} tegra)
  _cuda_arch_capability(gpu_is_tegra ${cc} tegra)
  math(EXPR majors_apart "${cc} / 10 - ${code_number} / 10")
  if(majors_apart EQUAL 0 AND NOT code_is_tegra AND NOT gpu_is_tegra)
    set(${out} TRUE PARENT_SCOPE)
  endif()
endfunction()

# The code that a driver takes, or "": SASS over PTX, then the highest, then a over f over plain.
function(_cuda_arch_best out codes cc)
  set(best "")
  set(best_rank -1)
  set(suffixes "" f a)
  foreach(code IN LISTS codes)
    _cuda_arch_loads(loads ${code} ${cc})
    if(loads)
      _cuda_arch_code_fields(${code})
      list(FIND suffixes "${code_suffix}" suffix_rank)
      string(COMPARE EQUAL "${code_kind}" "real" is_sass)
      math(EXPR rank "${is_sass} * 1000000 + ${code_number} * 10 + ${suffix_rank}")
      if(rank GREATER best_rank)
        set(best ${code})
        set(best_rank ${rank})
      endif()
    endif()
  endforeach()
  set(${out} "${best}" PARENT_SCOPE)
endfunction()

# Adds plain PTX for the highest capability among the codes.
function(_cuda_arch_add_fallback out codes)
  _cuda_arch_numbers(numbers "${codes}")
  if(numbers)
    list(GET numbers -1 highest)
    _cuda_arch_sort(codes "${codes};${highest}-virtual")
  endif()
  set(${out} "${codes}" PARENT_SCOPE)
endfunction()

# Removes codes. If the fallback is among them it moves to the highest entry left.
function(_cuda_arch_drop out codes unwanted)
  set(plain_ptx "${codes}")
  list(FILTER plain_ptx INCLUDE REGEX "[0-9]-virtual")
  list(PREPEND plain_ptx none)
  list(GET plain_ptx -1 fallback)
  list(REMOVE_ITEM codes "" ${unwanted})
  if(fallback IN_LIST unwanted)
    _cuda_arch_add_fallback(codes "${codes}")
  endif()
  set(${out} "${codes}" PARENT_SCOPE)
endfunction()

# The codes under a minimum capability.
function(_cuda_arch_below out codes minimum)
  set(below "")
  foreach(code IN LISTS codes)
    _cuda_arch_code_fields(${code})
    if(code_number LESS minimum)
      list(APPEND below ${code})
    endif()
  endforeach()
  set(${out} "${below}" PARENT_SCOPE)
endfunction()

# The codes that the toolkit cannot build. nvcc also refuses plain SASS beside its f variant.
function(_cuda_arch_unbuildable out codes)
  set(unbuildable "")
  foreach(code IN LISTS codes)
    _cuda_arch_code_fields(${code})
    if(
      NOT code_target IN_LIST toolkit_targets
      OR
        (
          code STREQUAL "${code_number}-real"
          AND "${code_number}f-real" IN_LIST codes
          AND "${code_number}f" IN_LIST toolkit_targets
        )
    )
      list(APPEND unbuildable ${code})
    endif()
  endforeach()
  set(${out} "${unbuildable}" PARENT_SCOPE)
endfunction()
