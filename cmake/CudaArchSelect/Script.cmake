# cmake -P CudaArchSelect.cmake: the answer on stdout, the explanation on stderr.

# Prints the answer in the format that CUDA_ARCH_FORMAT names.
function(_cuda_arch_run_script)
  _cuda_arch_setting(CUDA_ARCH_FORMAT cmake)
  _cuda_arch_keyword(
    format
    CUDA_ARCH_FORMAT
    "${value}"
    "cmake;plain;nvcc;clang;torch;msbuild;json;machine"
  )
  if(format STREQUAL "machine")
    _cuda_arch_print_machine()
    return()
  endif()
  _cuda_arch_decide(decision TRUE)
  _cuda_arch_load(${decision})
  _cuda_arch_answer(answer ${format})
  if(format MATCHES "nvcc|clang")
    list(JOIN answer " " answer)
  endif()
  _cuda_arch_print("${answer}")
endfunction()

# Prints this machine's file. One without GPUs would be of no use later, so that is refused now.
function(_cuda_arch_print_machine)
  set(toolkit_compiler "")
  set(toolkit_clang "")
  _cuda_arch_probe(json)
  _cuda_arch_member(status "${json}" status)
  if(NOT status STREQUAL "ok")
    _cuda_arch_member(problem "${json}" problem)
    _cuda_arch_member(library "${json}" driver library)
    set(reason no-gpu)
    if(status STREQUAL "broken")
      set(reason driver-broken)
    elseif(status STREQUAL "no-probe")
      set(reason no-toolkit)
    endif()
    if(library)
      string(APPEND problem "\nLibrary  ${library}")
    endif()
    _cuda_arch_refuse(
      ${reason}
      "There is no GPU to describe."
      "Cause    ${problem}"
      "To fix: run this where nvidia-smi lists the GPU, as under srun --gpus=1."
    )
  endif()
  _cuda_arch_print("${json}")
endfunction()
