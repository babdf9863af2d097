# Gather: the GPUs to build for.
#
# machine_gpus       GPU records
# machine_driver     a record for the driver alone, to show where there is no GPU
# machine_hidden     those that CUDA_VISIBLE_DEVICES hides
# machine_status     declared, skipped, no-probe, or the probe's: ok, no-driver, stub, no-device,
#                    hidden or broken
# machine_problem    why no GPU was detected. If there are GPUs too, they are remembered ones.
# machine_library    the driver library that the probe loaded

# Replaces each GPU's driver by CUDA_ARCH_DRIVER where that is older: the build must suit both.
function(_cuda_arch_apply_older_driver out gpus)
  set(result "")
  foreach(gpu IN LISTS gpus)
    _cuda_arch_gpu_fields("${gpu}")
    set(found "${gpu_cuda}")
    _cuda_arch_gpu(other ${gpu_cc} "${request_cuda}" "${request_version}" detected "${gpu_name}" "")
    _cuda_arch_gpu_fields("${other}")
    if(gpu_cuda AND (NOT found OR gpu_cuda VERSION_LESS found))
      set(gpu "${other}")
    endif()
    list(APPEND result "${gpu}")
  endforeach()
  set(${out} "${result}" PARENT_SCOPE)
endfunction()

# Sets gpus, driver, hidden, status, problem and library from the probe.
function(_cuda_arch_detect)
  _cuda_arch_probe(json)
  _cuda_arch_member(status "${json}" status)
  _cuda_arch_member(problem "${json}" problem)
  _cuda_arch_member(library "${json}" driver library)
  _cuda_arch_machine_gpus(hidden "${json}" hidden "")
  if(NOT request_cuda AND NOT request_version)
    _cuda_arch_machine_driver("${json}" "")
    _cuda_arch_gpu(driver "" "${cuda}" "${version}" detected "" "")
  endif()

  # A build that configures again on a login node must not turn into a different build.
  set(last_seen "${CMAKE_BINARY_DIR}/CMakeFiles/CudaArchSelect/last-seen.json")
  if(CMAKE_SCRIPT_MODE_FILE)
    # No build folder, so no memory.
  elseif(status STREQUAL "ok")
    _cuda_arch_write("${last_seen}" "${json}\n")
  elseif(EXISTS "${last_seen}")
    file(READ "${last_seen}" json)
  endif()
  _cuda_arch_machine_gpus(gpus "${json}" gpus "")
  if(request_cuda OR request_version)
    _cuda_arch_apply_older_driver(gpus "${gpus}")
  endif()
  foreach(
    name
    IN
    ITEMS gpus driver hidden status problem library
  )
    set(${name} "${${name}}" PARENT_SCOPE)
  endforeach()
endfunction()

# Sets the machine_ variables.
function(_cuda_arch_gather_machine)
  foreach(name IN ITEMS gpus hidden problem library)
    set(${name} "")
  endforeach()
  _cuda_arch_gpu(driver "" "${request_cuda}" "${request_version}" declared "" "")
  set(status skipped)
  if(NOT request_gpus STREQUAL "")
    set(status declared)
    _cuda_arch_declared_gpus(gpus)
  elseif(request_cross)
    set(problem "a cross build does not look at this machine")
  elseif(request_package AND request_policy STREQUAL "auto")
    set(problem "a package build does not look at this machine")
  else()
    _cuda_arch_detect()
  endif()
  foreach(
    name
    IN
    ITEMS gpus driver hidden status problem library
  )
    set(machine_${name} "${${name}}" PARENT_SCOPE)
  endforeach()
endfunction()
