# A GPU with its driver, as one list element: cc|cuda|version|origin|name|file. Pure.
#
# `cuda` is the driver's CUDA version and `version` its own number; either may be empty. `origin` is
# detected, declared or named. `version`, `name` and `file` are escaped text. A record without a
# capability stands for a driver whose GPUs are not known.

# Makes a record. A driver known only by its number is looked up, except on Jetson, where the
# numbers mean something else.
function(
  _cuda_arch_gpu
  out
  cc
  cuda
  version
  origin
  name
  file
)
  if(NOT cuda AND version)
    _cuda_arch_capability(tegra "${cc}" tegra)
    if(NOT tegra)
      _cuda_arch_driver_level(cuda "${version}")
    endif()
  endif()
  foreach(field IN ITEMS version name file)
    _cuda_arch_escape(${field} "${${field}}")
  endforeach()
  set(${out} "${cc}|${cuda}|${version}|${origin}|${name}|${file}" PARENT_SCOPE)
endfunction()

# Sets gpu_cc, gpu_cuda, gpu_version, gpu_origin, gpu_name and gpu_file.
function(_cuda_arch_gpu_fields gpu)
  string(REPLACE "|" ";" values "${gpu}")
  set(
    fields
    cc
    cuda
    version
    origin
    name
    file
  )
  foreach(field value IN ZIP_LISTS fields values)
    if(value MATCHES "%")
      _cuda_arch_unescape(value "${value}")
    endif()
    set(gpu_${field} "${value}" PARENT_SCOPE)
  endforeach()

  # A name follows the toolkit's numbering (Thor is 10.1 or 11.0); a number is never swapped.
  if(gpu MATCHES "^([0-9]+)[|][^|]*[|][^|]*[|]named[|]")
    _cuda_arch_capability(former ${CMAKE_MATCH_1} formerly)
    string(REPLACE "." "" former "${former}")
    _cuda_arch_capability(last "${former}" last)
    if(last AND toolkit_version VERSION_LESS_EQUAL last)
      set(gpu_cc ${former} PARENT_SCOPE)
    endif()
  endif()
endfunction()

# The GPUs without name and file, each once: all that choosing and judging depend on.
function(_cuda_arch_distinct out gpus)
  list(TRANSFORM gpus REPLACE "[|][^|]*[|][^|]*$" "||")
  list(REMOVE_DUPLICATES gpus)
  set(${out} "${gpus}" PARENT_SCOPE)
endfunction()

# The capabilities of GPUs, ascending.
function(_cuda_arch_gpu_capabilities out gpus)
  set(numbers "")
  _cuda_arch_distinct(gpus "${gpus}")
  foreach(gpu IN LISTS gpus)
    _cuda_arch_gpu_fields("${gpu}")
    list(APPEND numbers ${gpu_cc})
  endforeach()
  _cuda_arch_numbers(numbers "${numbers}")
  set(${out} "${numbers}" PARENT_SCOPE)
endfunction()

# Reads 8.6, 86 or sm_86; anything else gives "". A bare 10 to 13 could be 1.2 or 12.0, and a bare
# number from 200 up is a product's.
function(_cuda_arch_read_capability out text)
  string(TOLOWER "${text}" text)
  set(${out} "" PARENT_SCOPE)
  if(text MATCHES "^([1-9][0-9]?)\\.([0-9])$")
    set(${out} "${CMAKE_MATCH_1}${CMAKE_MATCH_2}" PARENT_SCOPE)
  elseif(text MATCHES "^(sm|compute)[-_]?([1-9][0-9][0-9]?)$")
    set(${out} "${CMAKE_MATCH_2}" PARENT_SCOPE)
  elseif(text MATCHES "^(1[4-9]|[2-9][0-9]|1[0-9][0-9])$")
    set(${out} "${text}" PARENT_SCOPE)
  endif()
endfunction()

# Reads a CUDA version such as 12.4, 12.4.1 or "CUDA 12.4"; anything else gives "".
function(_cuda_arch_read_version out text)
  string(TOLOWER "${text}" text)
  set(${out} "" PARENT_SCOPE)
  if(text MATCHES "^(cuda[- ]?|v)?([1-9][0-9]?\\.[0-9][0-9]?)(\\.[0-9]+)?$")
    set(${out} "${CMAKE_MATCH_2}" PARENT_SCOPE)
  endif()
endfunction()
