# Words for a detection that gave no GPU. The cause, where there is one, says more than the status.
#
# The tool and the guard share advice.json. For a cause or a status it has a `headline`, a `fix`, a
# `command` that ends the fix, and the fix for `windows` where that differs.

_cuda_arch_use(support/Shell)

# The `headline`, `fix` and `command` for a cause or a status. Each may be "".
function(_cuda_arch_advice out key)
  foreach(field IN ITEMS headline fix command windows)
    _cuda_arch_table_member(${field} advice ${key} ${field})
  endforeach()
  if(CMAKE_HOST_WIN32 AND windows)
    set(fix "${windows}")
    set(command "")
  endif()
  _cuda_arch_return_variables(${out} headline fix command)
endfunction()

# The headline and the fix for a status and a cause. Both are "" where there simply is no GPU.
function(_cuda_arch_detection_advice out_headline out_fix status cause)
  _cuda_arch_advice(general "${status}")
  _cuda_arch_advice(advice "${cause}")
  if(advice.fix STREQUAL "")
    _cuda_arch_advice(advice "${status}")
  endif()
  if(advice.headline STREQUAL "")
    set(advice.headline "${general.headline}")
  endif()
  if(status STREQUAL "hidden" AND advice.fix STREQUAL "")
    set(advice.fix "show the GPUs again, with")
    _cuda_arch_environment_command(advice.command CUDA_VISIBLE_DEVICES "")
  endif()
  string(REPLACE "\n" "\n    " fix "${advice.fix}")
  if(advice.command)
    string(APPEND fix "\n      ${advice.command}")
  endif()
  set(${out_headline} "${advice.headline}" PARENT_SCOPE)
  set(${out_fix} "${fix}" PARENT_SCOPE)
endfunction()
