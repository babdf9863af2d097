# Reading machine files (docs/clusters.md). `file` is "" for the probe's own output.

# Queues the refusal of a machine file. A further argument is more advice.
function(_cuda_arch_refuse_file reason file why)
  _cuda_arch_shown(file "${file}")
  _cuda_arch_shown(why "${why}")
  _cuda_arch_own_path(module cmake/CudaArchSelect.cmake)
  set(fix "To make one, run this on a machine with the GPU:\n")
  string(APPEND fix "    cmake -DCUDA_ARCH_FORMAT=machine -P \"${module}\" > machine.json\n${ARGN}")
  _cuda_arch_say(
    error ${reason} "A machine file cannot be used.\nFile     ${file}" "Problem  ${why}" "${fix}"
  )
endfunction()

# Stops over a malformed machine file.
function(_cuda_arch_bad_file file why)
  _cuda_arch_refuse_file(bad-input "${file}" "${why}" "${ARGN}")
  _cuda_arch_tell()
endfunction()

# Stops over a file that may hold the output of nvidia-smi or the like, which only the tool reads.
function(_cuda_arch_pasted_file file why)
  _cuda_arch_use(support/Shell)
  _cuda_arch_shown(word "${file}")
  _cuda_arch_shell_word(word "${word}")
  set(fix "Or convert the output of nvidia-smi or deviceQuery with the cuda-arch tool:\n")
  string(APPEND fix "    cuda-arch detect --json --machine ${word} > converted.json")
  _cuda_arch_bad_file("${file}" "${why}" "${fix}")
endfunction()

# A machine's driver: `cuda` and `version`, each of which may be "".
function(_cuda_arch_machine_driver out json file)
  string(JSON type ERROR_VARIABLE missing TYPE "${json}" driver)
  if(NOT missing AND NOT type MATCHES "^(OBJECT|NULL)$")
    _cuda_arch_bad_file("${file}" "\"driver\" must be like {\"cuda\": \"12.4\"}.")
  endif()
  _cuda_arch_json_member(text "${json}" driver cuda)
  _cuda_arch_json_member(version "${json}" driver version)
  string(STRIP "${text}" text)
  _cuda_arch_read_driver(cuda ignored "${text}")
  _cuda_arch_read_driver(ignored number "${version}")
  if(number)
    set(version "${number}")
  endif()
  string(COMPARE NOTEQUAL "${file}" "" is_saved) # to the probe, a driver may say what it likes
  if(is_saved AND NOT cuda AND NOT text STREQUAL "")
    _cuda_arch_bad_file("${file}" "\"cuda\" is ${text}, not a string like \"12.4\".")
  elseif(is_saved AND NOT cuda AND NOT number AND NOT version STREQUAL "")
    _cuda_arch_bad_file("${file}" "\"version\" is ${version}, not like \"550.54.14\".")
  endif()
  _cuda_arch_return_variables(${out} cuda version)
endfunction()

# The GPUs in a machine's "gpus" or "hidden", each with a driver from _cuda_arch_machine_driver,
# unless it has one of its own, as in a report.
function(_cuda_arch_machine_gpus out json key file driver)
  set(origin declared)
  if(file STREQUAL "")
    set(origin detected)
  endif()
  set(gpus "")
  _cuda_arch_json_member(entries "${json}" ${key})
  string(JSON count ERROR_VARIABLE missing LENGTH "${entries}")
  if(count GREATER 256)
    _cuda_arch_bad_file("${file}" "It lists ${count} GPUs; the limit is 256.")
  endif()
  set(index 0)
  set(previous "")
  set(gpu "")
  while(index LESS count)
    _cuda_arch_json_member(entry "${entries}" ${index})
    math(EXPR index "${index} + 1")
    if(index GREATER 1 AND entry STREQUAL previous)
      list(APPEND gpus "${gpu}")
      continue()
    endif()
    set(previous "${entry}")
    _cuda_arch_json_member(name "${entry}" name)
    _cuda_arch_json_member(text "${entry}" capability)
    _cuda_arch_read_capability(cc "${text}")
    if(NOT cc)
      _cuda_arch_bad_file(
        "${file}" "The \"capability\" of GPU ${index} is \"${text}\", not a string like \"8.6\"."
      )
    endif()
    set(source ${driver})
    if(entry MATCHES "\"driver\"")
      _cuda_arch_machine_driver(own "${entry}" "${file}")
      if(own.cuda OR own.version)
        set(source own)
      endif()
    endif()
    _cuda_arch_gpu(
      gpu ${cc} "${${source}.cuda}" "${${source}.version}" ${origin} "${name}" "${file}"
    )
    list(APPEND gpus "${gpu}")
  endwhile()
  set(${out} "${gpus}" PARENT_SCOPE)
endfunction()
