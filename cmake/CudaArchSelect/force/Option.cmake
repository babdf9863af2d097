# Under CUDA_ARCH_FORCE, turning a decision into the words that go on a command.

_cuda_arch_use(support/Messages support/Scope choose/Decision decision/Decide)
_cuda_arch_use(force/ProjectVariables force/Rule force/Wrapper)

# Makes the wrapper and a decision's option, or refuses. Known projects get the list too.
function(_cuda_arch_force_decision out_error id)
  _cuda_arch_load(decision ${id})
  set(nvcc "${decision.toolkit.compiler}")
  if(decision.toolkit.clang)
    _cuda_arch_message(
      error
      not-forced
      "CUDA_ARCH_FORCE works only with nvcc."
      "Compiler ${nvcc}"
      "To fix, do one of these:"
      "  - configure a new build folder with"
      "      -DCMAKE_CUDA_COMPILER=nvcc"
      "  - do without, with\n      -DCUDA_ARCH_FORCE=OFF"
    )
  elseif(decision.plan.policy STREQUAL "off")
    _cuda_arch_message(
      error not-forced "CUDA_ARCH_FORCE has no list to force, as the list is OFF."
      "To fix: configure with\n    -UCMAKE_CUDA_ARCHITECTURES -DCUDA_ARCH_POLICY=auto"
    )
  else()
    _cuda_arch_wrapper(program error "${nvcc}")
  endif()
  if(NOT error)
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
    _cuda_arch_set_project_variables(error ${id})
  endif()
  set(${out_error} "${error}" PARENT_SCOPE)
endfunction()

# The `wrapper`, and the `option` for the current directory with its decision's `id`. If there is no
# decision yet, one is made.
function(_cuda_arch_force_words out)
  _cuda_arch_variable(id _cuda_arch_decision "")
  _cuda_arch_saved_ids(ids)
  _cuda_arch_new_outcome(said)
  if(NOT id AND ids)
    list(GET ids 0 id)
  elseif(NOT id)
    _cuda_arch_decide(id said "" apply "")
  endif()
  get_property(known GLOBAL PROPERTY _cuda_arch_list_option.${id} SET)
  if(NOT known AND NOT said.errors)
    _cuda_arch_force_decision(said.errors ${id})
  endif()
  _cuda_arch_tell(said)
  _cuda_arch_property(wrapper GLOBAL PROPERTY _cuda_arch_wrapper)
  _cuda_arch_property(option GLOBAL PROPERTY _cuda_arch_list_option.${id})
  set(${out}.wrapper "${wrapper}" PARENT_SCOPE)
  set(${out}.option "${option}" PARENT_SCOPE)
  set(${out}.id "${id}" PARENT_SCOPE)
endfunction()
