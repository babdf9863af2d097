# Under CUDA_ARCH_FORCE, turning a decision into the words that go on a command.

_cuda_arch_use(force/ProjectVariables force/Rule force/Wrapper)

# Makes the wrapper and a decision's option, or refuses. Known projects get the list too.
function(_cuda_arch_force_decision id)
  _cuda_arch_load(decision ${id})
  set(nvcc "${decision.toolkit.compiler}")
  set(program "")
  if(decision.toolkit.clang)
    set(fixes "configure a new build folder with\n      -DCMAKE_CUDA_COMPILER=nvcc")
    _cuda_arch_describe_fixes(fixes "${fixes};do without, with\n      -DCUDA_ARCH_FORCE=OFF")
    _cuda_arch_say(
      error not-forced "CUDA_ARCH_FORCE works only with nvcc." "Compiler ${nvcc}" "${fixes}"
    )
  elseif(decision.plan.policy STREQUAL "off")
    set(fix "To fix: configure with\n    -UCMAKE_CUDA_ARCHITECTURES -DCUDA_ARCH_POLICY=auto")
    _cuda_arch_say(
      error not-forced "CUDA_ARCH_FORCE has no list to force, as the list is OFF." "${fix}"
    )
  else()
    _cuda_arch_wrapper(program "${nvcc}")
  endif()
  if(program)
    # read_plan in detect/force/codes.hpp reads this. The rest is for a toolkit that is replaced
    # under its path, which must change every command.
    _cuda_arch_family_pairs(parts decision.toolkit)
    file(TIMESTAMP "${nvcc}" time %s UTC)
    list(APPEND parts v${decision.toolkit.version} t${time})
    if(decision.request.check STREQUAL "warning")
      list(APPEND parts warn)
    endif()
    string(REPLACE ";" "+" option "-D_CUDA_ARCH_LIST=${decision.plan.codes};${parts}")
    set_property(GLOBAL PROPERTY _cuda_arch_wrapper "${program}")
    set_property(GLOBAL PROPERTY _cuda_arch_list_option.${id} "${option}")
    _cuda_arch_set_project_variables(${id})
  endif()
endfunction()

# The `wrapper`, and the `option` for the current directory with its decision's `id`. If there is no
# decision yet, one is made.
function(_cuda_arch_force_words out)
  _cuda_arch_variable(id _cuda_arch_decision)
  if(NOT id)
    _cuda_arch_first_id(id)
  endif()
  if(NOT id)
    _cuda_arch_decide(id "" apply)
    _cuda_arch_tell()
  endif()
  get_property(known GLOBAL PROPERTY _cuda_arch_list_option.${id} SET)
  if(NOT known)
    _cuda_arch_force_decision(${id})
    _cuda_arch_tell()
  endif()
  _cuda_arch_property(wrapper GLOBAL PROPERTY _cuda_arch_wrapper)
  _cuda_arch_property(option GLOBAL PROPERTY _cuda_arch_list_option.${id})
  _cuda_arch_return_variables(${out} wrapper option id)
endfunction()
