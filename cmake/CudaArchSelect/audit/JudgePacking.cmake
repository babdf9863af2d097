# Judging the flags that change the form of device code, and so which drivers and GPUs load it.

# The findings for code in a form that drivers know only `since` a CUDA version.
function(_cuda_arch_judge_form out topic since gpus decision)
  set(request ${decision}.request)
  _cuda_arch_is_users_list(own_list ${request})
  _cuda_arch_severity(
    severity driver-too-old ${own_list} ${request} ${decision}.machine ${decision}.plan
  )
  if(NOT ${decision}.machine.gpus)
    set(gpus "${${decision}.machine.driver}")
    set(severity ${${request}.check})
  endif()
  set(findings "")
  foreach(gpu IN LISTS gpus)
    _cuda_arch_gpu_fields(gpu "${gpu}")
    if(gpu.cuda AND gpu.cuda VERSION_LESS since AND (gpu.cc OR gpu.origin STREQUAL "declared"))
      _cuda_arch_add_finding(findings ${severity} ${topic} "${gpu}")
    endif()
  endforeach()
  set(${out} "${findings}" PARENT_SCOPE)
endfunction()

# The findings for GPUs that load some codes, but not their Tile kernels: nvcc leaves those out of
# the code for an architecture that is too old.
function(_cuda_arch_judge_tile out codes gpus decision)
  _cuda_arch_fact(lowest lowest_tile_capability)
  string(REPLACE "." "" lowest ${lowest})
  set(findings "")
  foreach(gpu IN LISTS gpus)
    _cuda_arch_gpu_fields(gpu "${gpu}")
    _cuda_arch_best(best "${codes}" ${gpu.cc})
    if(best MATCHES "^[0-9]+" AND CMAKE_MATCH_0 LESS lowest)
      _cuda_arch_add_finding(findings ${${decision}.request.check} not-covered:tile "${gpu}")
    endif()
  endforeach()
  set(${out} "${findings}" PARENT_SCOPE)
endfunction()

# Whether such flags could keep any code from loading. A driver knows what its own toolkit makes.
function(_cuda_arch_packing_may_matter out decision)
  set(toolkit ${${decision}.toolkit.version})
  set(gpus "${${decision}.machine.gpus}")
  _cuda_arch_judge_form(findings driver-too-old ${toolkit} "${gpus}" ${decision})
  _cuda_arch_fact(since since concatenated_code) # Tile kernels are no older
  if(toolkit VERSION_GREATER_EQUAL since AND NOT findings)
    _cuda_arch_judge_tile(findings "${${decision}.plan.codes}" "${gpus}" ${decision})
  endif()
  string(COMPARE NOTEQUAL "${findings}" "" matters)
  set(${out} ${matters} PARENT_SCOPE)
endfunction()

# The findings for the canonical flags with which something is `built`.
function(_cuda_arch_judge_packing out flags built gpus decision)
  set(findings "")
  if(${built}.compressed)
    _cuda_arch_fact(since since compressed_code)
    _cuda_arch_judge_form(findings driver-too-old:compressed ${since} "${gpus}" ${decision})
  endif()
  if("-concat" IN_LIST flags)
    # Which driver is the first to read it is not known, but the toolkit's own does.
    _cuda_arch_fact(since since concatenated_code)
    _cuda_arch_judge_form(sure driver-too-old:concatenated ${since} "${gpus}" ${decision})
    set(own ${${decision}.toolkit.version})
    _cuda_arch_judge_form(more driver-too-old:concatenated ${own} "${gpus}" ${decision})
    if(NOT ${built}.codes MATCHES "real.*real|virtual.*virtual") # nvcc joins only two of a kind
      list(TRANSFORM sure REPLACE "^error " "warning ")
      set(more "")
    endif()
    list(APPEND findings ${sure} ${more})
    list(REMOVE_DUPLICATES findings)
  endif()
  if("-enable-tile" IN_LIST flags AND NOT "-simt-only" IN_LIST flags)
    _cuda_arch_judge_tile(more "${${built}.codes}" "${gpus}" ${decision})
    list(APPEND findings ${more})
  endif()
  set(${out} "${findings}" PARENT_SCOPE)
endfunction()
