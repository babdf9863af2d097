# A GPU with its driver, encoded as one element of a list. Its fields:
#
# cc        the capability. Without one, the record stands for a driver whose GPUs are not known
# cuda      the driver's CUDA version, or ""
# version   the driver's own number, or ""
# origin    detected, declared or named
# listed    for a named GPU, the capability that names.json gives it
# name      the product's name, or ""
# file      the machine file that declares it, or ""

# Makes a GPU. A driver known only by its number is looked up, except on Jetson, where the numbers
# mean something else.
function(_cuda_arch_gpu out cc cuda version origin name file)
  if(NOT cuda AND version)
    _cuda_arch_capability(tegra "${cc}" tegra)
    if(NOT tegra)
      _cuda_arch_driver_level(cuda "${version}")
    endif()
  endif()
  set(listed "")
  if(origin STREQUAL "named")
    set(listed ${cc})
  endif()
  foreach(field IN ITEMS version name file)
    _cuda_arch_escape(${field} "${${field}}")
  endforeach()
  _cuda_arch_printable(gpu "${cc}|${cuda}|${version}|${origin}|${listed}|${name}|${file}")
  set(${out} "${gpu}" PARENT_SCOPE)
endfunction()

# A GPU that is known by its capability alone.
function(_cuda_arch_declared_gpu out cc cuda version)
  _cuda_arch_gpu(gpu "${cc}" "${cuda}" "${version}" declared "" "")
  set(${out} "${gpu}" PARENT_SCOPE)
endfunction()

# A driver whose GPUs are not known.
function(_cuda_arch_driver out cuda version origin)
  _cuda_arch_gpu(driver "" "${cuda}" "${version}" ${origin} "" "")
  set(${out} "${driver}" PARENT_SCOPE)
endfunction()

# The fields of a GPU.
function(_cuda_arch_gpu_fields out gpu)
  string(REPLACE "|" ";" values "${gpu}|||||||")
  list(POP_FRONT values cc cuda version origin listed name file)
  if(gpu MATCHES "%")
    foreach(field IN ITEMS version name file)
      _cuda_arch_unescape(${field} "${${field}}")
    endforeach()
  endif()
  foreach(field IN ITEMS cc cuda version origin listed name file)
    set(${out}.${field} "${${field}}" PARENT_SCOPE)
  endforeach()
endfunction()

# The GPU with a driver for another CUDA version.
function(_cuda_arch_with_driver out gpu cuda)
  string(REGEX REPLACE "^([0-9]*)[|][^|]*[|][^|]*(.*)$" "\\1|${cuda}|\\2" gpu "${gpu}")
  set(${out} "${gpu}" PARENT_SCOPE)
endfunction()

# The GPUs as a toolkit numbers them: the name Thor means 10.1 up to CUDA 12.9, unless its driver is
# a later one, which reports 11.0 to any program. A number is never swapped.
function(_cuda_arch_renumber out gpus toolkit_version)
  set(result "${gpus}")
  if(gpus MATCHES "[|]named[|]")
    set(result "")
    foreach(gpu IN LISTS gpus)
      _cuda_arch_gpu_fields(gpu "${gpu}")
      _cuda_arch_capability(former "${gpu.listed}" formerly)
      if(former)
        _cuda_arch_fact(last capabilities ${former} last)
        set(cc ${gpu.listed})
        set(level "${gpu.cuda}")
        if(NOT level AND gpu.version)
          _cuda_arch_driver_level(level "${gpu.version}")
        endif()
        if(toolkit_version VERSION_LESS_EQUAL last AND NOT level VERSION_GREATER last)
          string(REPLACE "." "" cc ${former})
        endif()
        string(REGEX REPLACE "^[0-9]+(.*)$" "${cc}\\1" gpu "${gpu}")
      endif()
      list(APPEND result "${gpu}")
    endforeach()
  endif()
  set(${out} "${result}" PARENT_SCOPE)
endfunction()

# The GPUs without name and file, each once: all that choosing and judging depend on.
function(_cuda_arch_distinct out gpus)
  list(TRANSFORM gpus REPLACE "[|][^|]*[|][^|]*$" "||")
  list(REMOVE_DUPLICATES gpus)
  set(${out} "${gpus}" PARENT_SCOPE)
endfunction()

# A GPU without its file, and that file as escaped text.
function(_cuda_arch_split_off_file out out_file gpu)
  string(FIND "${gpu}" "|" bar REVERSE)
  math(EXPR start "${bar} + 1")
  string(SUBSTRING "${gpu}" 0 ${start} rest)
  string(SUBSTRING "${gpu}" ${start} -1 file)
  set(${out} "${rest}" PARENT_SCOPE)
  set(${out_file} "${file}" PARENT_SCOPE)
endfunction()

# The capabilities of GPUs, ascending.
function(_cuda_arch_gpu_capabilities out gpus)
  _cuda_arch_numbers(numbers "${gpus}")
  list(REMOVE_ITEM numbers "")
  set(${out} "${numbers}" PARENT_SCOPE)
endfunction()

# Reads 8.6, 86 or sm_86; anything else gives "". A bare 10 to 13 could be 1.2 or 12.0, and a bare
# number from 200 up is a product's.
function(_cuda_arch_read_capability out text)
  string(TOLOWER "${text}" text)
  string(STRIP "${text}" text)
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

# Reads a driver as its CUDA version or as its own number; the other, or both, are "". Windows'
# Device Manager shows 537.13 as 31.0.15.3713. From 20 up, a version is that of a Jetson's system.
function(_cuda_arch_read_driver out_cuda out_number text)
  string(TOLOWER "${text}" text)
  string(STRIP "${text}" text)
  _cuda_arch_read_version(cuda "${text}")
  set(number "")
  if(cuda VERSION_GREATER_EQUAL 20)
    set(cuda "")
  elseif(text MATCHES "^[rv]?([1-9][0-9][0-9](\\.[0-9]+)?(\\.[0-9]+)?(\\.[0-9]+)?)$")
    set(number "${CMAKE_MATCH_1}")
  elseif(text MATCHES "^[0-9][0-9]?\\.[0-9]+\\.1([1-9])\\.([0-9][0-9]?[0-9]?[0-9]?)$")
    math(EXPR number "${CMAKE_MATCH_1}0000 + ${CMAKE_MATCH_2}")
    string(REGEX REPLACE "(..)$" ".\\1" number "${number}")
  endif()
  set(${out_cuda} "${cuda}" PARENT_SCOPE)
  set(${out_number} "${number}" PARENT_SCOPE)
endfunction()
