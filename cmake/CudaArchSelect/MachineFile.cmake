# Reading machine files (docs/clusters.md), the probe's own output among them.

# Stops over a machine file.
function(_cuda_arch_refuse_file reason file why)
  _cuda_arch_shown(file "${file}")
  _cuda_arch_shown(why "${why}")
  cmake_path(GET CMAKE_CURRENT_FUNCTION_LIST_DIR PARENT_PATH modules)
  _cuda_arch_refuse(
    ${reason}
    "A machine file cannot be used."
    "File     ${file}"
    "Problem  ${why}"
    "To make one, run this on a machine with the GPU:"
    "    cmake -DCUDA_ARCH_FORMAT=machine -P \"${modules}/CudaArchSelect.cmake\" > machine.json"
  )
endfunction()

# A member of a JSON document, or "".
function(_cuda_arch_member out json)
  string(JSON value ERROR_VARIABLE missing GET "${json}" ${ARGN})
  if(missing)
    set(value "")
  endif()
  set(${out} "${value}" PARENT_SCOPE)
endfunction()

# Sets `cuda` and `version` from a machine's "driver".
function(_cuda_arch_machine_driver json file)
  string(JSON type ERROR_VARIABLE missing TYPE "${json}" driver)
  if(NOT missing AND NOT type MATCHES "^(OBJECT|NULL)$")
    _cuda_arch_refuse_file(bad-input "${file}" "\"driver\" must be like {\"cuda\": \"12.4\"}.")
  endif()
  _cuda_arch_member(text "${json}" driver cuda)
  _cuda_arch_member(version "${json}" driver version)
  _cuda_arch_read_version(cuda "${text}")
  if(file STREQUAL "")
    # The probe's: a driver may describe itself as it likes.
  elseif(NOT cuda AND NOT text STREQUAL "")
    _cuda_arch_refuse_file(bad-input "${file}" "\"cuda\" is ${text}, not a string like \"12.4\".")
  elseif(NOT cuda AND NOT version MATCHES "^([0-9][0-9][0-9](\\.[0-9]+)*)?$")
    _cuda_arch_refuse_file(bad-input "${file}" "\"version\" is ${version}, not like \"550.54.14\".")
  endif()
  set(cuda "${cuda}" PARENT_SCOPE)
  set(version "${version}" PARENT_SCOPE)
endfunction()

# The GPU records for a machine's "gpus" or "hidden". `file` is "" for this machine.
function(_cuda_arch_machine_gpus out json key file)
  _cuda_arch_machine_driver("${json}" "${file}")
  set(origin declared)
  if(file STREQUAL "")
    set(origin detected)
  elseif(NOT cuda AND NOT version)
    set(cuda "${request_cuda}")
    set(version "${request_version}")
  endif()

  set(gpus "")
  _cuda_arch_member(entries "${json}" ${key})
  string(JSON count ERROR_VARIABLE missing LENGTH "${entries}")
  if(count GREATER 256)
    _cuda_arch_refuse_file(bad-input "${file}" "It lists ${count} GPUs; the limit is 256.")
  endif()
  set(index 0)
  while(index LESS count)
    _cuda_arch_member(entry "${entries}" ${index})
    math(EXPR index "${index} + 1")
    _cuda_arch_member(name "${entry}" name)
    _cuda_arch_member(text "${entry}" capability)
    _cuda_arch_read_capability(cc "${text}")
    if(NOT cc)
      _cuda_arch_refuse_file(
        bad-input
        "${file}"
        "The \"capability\" of GPU ${index} is \"${text}\", not a string like \"8.6\"."
      )
    endif()
    _cuda_arch_gpu(gpu ${cc} "${cuda}" "${version}" ${origin} "${name}" "${file}")
    list(APPEND gpus "${gpu}")
  endwhile()
  set(${out} "${gpus}" PARENT_SCOPE)
endfunction()
