# The audit: at the end of configuration, what is each target really compiled for?
#
# It never changes a target, as projects derive definitions from their lists. Targets with the same
# recipe form a *group*, which is judged once; those that just follow the plan form none.

# The targets of some escaped directories.
function(_cuda_arch_targets_in out directories)
  set(targets "")
  foreach(directory IN LISTS directories)
    _cuda_arch_unescape(directory "${directory}")
    get_directory_property(own DIRECTORY "${directory}" BUILDSYSTEM_TARGETS)
    list(APPEND targets ${own})
  endforeach()
  set(${out} "${targets}" PARENT_SCOPE)
endfunction()

# Some escaped directories and all under them, each once.
function(_cuda_arch_directories_under out wave)
  set(all "")
  while(NOT wave STREQUAL "")
    set(directories "${wave}")
    set(wave "")
    foreach(directory IN LISTS directories)
      _cuda_arch_unescape(directory "${directory}")
      get_directory_property(binary DIRECTORY "${directory}" BINARY_DIR)
      if(NOT DEFINED _cuda_arch_seen_${binary})
        set(_cuda_arch_seen_${binary} TRUE)
        get_directory_property(children DIRECTORY "${directory}" SUBDIRECTORIES)
        _cuda_arch_escape(binary "${binary}")
        _cuda_arch_escape(children "${children}")
        string(REPLACE "%3B" ";" children "${children}")
        list(APPEND all "${binary}")
        list(APPEND wave ${children})
      endif()
    endforeach()
  endwhile()
  set(${out} "${all}" PARENT_SCOPE)
endfunction()

# The decision for the targets of `directory`. FindCUDA never fires the hook, and the hook can be
# lost, so there may be none yet.
function(_cuda_arch_directory_decision out legacy)
  get_directory_property(decision DIRECTORY "${directory}" DEFINITION _cuda_arch_decision)
  if(decision AND legacy)
    _cuda_arch_property(compiler GLOBAL PROPERTY _cuda_arch_${decision}_toolkit_compiler)
    if(NOT compiler STREQUAL CUDA_NVCC_EXECUTABLE)
      set(decision "")
    endif()
  endif()
  if(NOT decision)
    foreach(
      name
      IN
      ITEMS
        _cuda_arch_owner
        CMAKE_CUDA_COMPILER
        CMAKE_CUDA_COMPILER_ID
        CMAKE_CUDA_COMPILER_TOOLKIT_ROOT
    )
      get_directory_property(${name} DIRECTORY "${directory}" DEFINITION ${name})
    endforeach()
    if(legacy)
      set(CMAKE_CUDA_COMPILER_ID "")
    endif()
    _cuda_arch_decide(decision FALSE)
    if(NOT legacy)
      set_property(GLOBAL APPEND PROPERTY _cuda_arch_unapplied "${directory}")
    endif()
  endif()
  set(${out} ${decision} PARENT_SCOPE)
endfunction()

# Adds a target to a group. `kind` is language, legacy or link; `linked` are the recipes of the
# separable code that a link step takes in.
function(
  _cuda_arch_enter
  target
  decision
  kind
  recipe
  linked
)
  _cuda_arch_property(excused TARGET ${target} PROPERTY _cuda_arch_excused)
  string(MD5 group "${decision} ${kind} ${recipe} ${linked} ${excused}")
  get_property(known GLOBAL PROPERTY _cuda_arch_${group}_targets SET)
  if(NOT known)
    set_property(GLOBAL APPEND PROPERTY _cuda_arch_groups ${group})
    foreach(
      name
      IN
      ITEMS decision kind recipe linked excused
    )
      set_property(GLOBAL PROPERTY _cuda_arch_${group}_${name} "${${name}}")
    endforeach()
  endif()
  set_property(GLOBAL APPEND PROPERTY _cuda_arch_${group}_targets ${target})
endfunction()

# Groups the targets of `directory` by how they are compiled. Appends to `separable` those whose
# device code is linked later, each with its recipes in the global _cuda_arch_separable_<target>.
function(_cuda_arch_audit_compiles)
  get_directory_property(targets DIRECTORY "${directory}" BUILDSYSTEM_TARGETS)
  get_directory_property(
    cuda_enabled
    DIRECTORY "${directory}"
    DEFINITION CMAKE_CUDA_COMPILER_LOADED
  )
  get_directory_property(planned DIRECTORY "${directory}" DEFINITION _cuda_arch_assigned)
  _cuda_arch_escape(planned "${planned}")
  _cuda_arch_directory_flags(directory_flags)
  foreach(target IN LISTS targets)
    set(inherited "${_cuda_arch_inherited_${target}}")
    set_property(TARGET ${target} PROPERTY _cuda_arch_inherited "${inherited}") # for the guard
    _cuda_arch_property(sources TARGET ${target} PROPERTY SOURCES)
    _cuda_arch_recipes(recipes ${target} "${sources}")
    foreach(recipe IN LISTS recipes)
      set(kind language)
      if(legacy)
        set(kind legacy)
      elseif(recipe STREQUAL "${planned}|" AND planned MATCHES "^[0-9]")
        continue()
      endif()
      if(NOT DEFINED _cuda_arch_decision_${kind})
        _cuda_arch_directory_decision(_cuda_arch_decision_${kind} ${legacy})
      endif()
      _cuda_arch_enter(${target} ${_cuda_arch_decision_${kind}} ${kind} "${recipe}" "")
    endforeach()
    get_target_property(is_separable ${target} CUDA_SEPARABLE_COMPILATION)
    if(is_separable AND recipes AND NOT legacy)
      list(APPEND separable ${target})
      string(REPLACE " " "%20" recipes "${recipes}")
      list(JOIN recipes " " recipes)
      set_property(GLOBAL PROPERTY _cuda_arch_separable_${target} "${recipes}")
    endif()
  endforeach()
  set(separable "${separable}" PARENT_SCOPE)
endfunction()

# Sets <prefix><target> to the flags that each target inherits through an INTERFACE_ property.
function(_cuda_arch_inherit prefix property closure)
  set(senders "")
  foreach(target IN LISTS closure)
    get_target_property(options ${target} ${property})
    get_target_property(sources ${target} INTERFACE_SOURCES)
    if(options OR sources)
      _cuda_arch_relevant(parcel "${options}")
      if(property MATCHES "COMPILE" AND sources MATCHES "\\.cu($|[;>])")
        string(APPEND parcel " @sources@")
      endif()
      if(parcel)
        set(_cuda_arch_parcel_${target} "${parcel}")
        list(APPEND senders ${target})
      endif()
    endif()
  endforeach()
  if(senders)
    string(COMPARE EQUAL ${property} INTERFACE_LINK_OPTIONS linking)
    _cuda_arch_deliver(${prefix} "${closure}" "${senders}")
    foreach(target IN LISTS closure)
      set(${prefix}${target} "${${prefix}${target}}" PARENT_SCOPE)
    endforeach()
  endif()
endfunction()

# Groups the targets as they are built in `config`.
function(_cuda_arch_audit_configuration directories)
  _cuda_arch_targets_in(targets "${directories}")
  _cuda_arch_link_closure(closure "${targets}")
  _cuda_arch_inherit(_cuda_arch_inherited_ INTERFACE_COMPILE_OPTIONS "${closure}")
  set(separable "")
  foreach(directory IN LISTS directories)
    _cuda_arch_unescape(directory "${directory}")
    _cuda_arch_audit_compiles()
  endforeach()
  if(separable)
    _cuda_arch_need(DeviceLinks)
    _cuda_arch_audit_device_links("${separable}")
  endif()
endfunction()

# Warns of settings that `directory` made too late to count.
function(_cuda_arch_audit_settings)
  get_directory_property(owner DIRECTORY "${directory}" DEFINITION _cuda_arch_owner)
  get_directory_property(used DIRECTORY "${directory}" DEFINITION _cuda_arch_settings)
  if(used AND owner STREQUAL directory)
    _cuda_arch_project_settings(late "${directory}")
    list(REMOVE_ITEM late ${used})
    if(late)
      _cuda_arch_need_judging(AuditReport)
      _cuda_arch_report_late_settings("${late}")
    endif()
  endif()
endfunction()

# Warns if `directory` takes its CUDA libraries from another toolkit than its compiler's.
function(_cuda_arch_audit_toolkits)
  get_directory_property(decision DIRECTORY "${directory}" DEFINITION _cuda_arch_decision)
  get_directory_property(found DIRECTORY "${directory}" DEFINITION CUDAToolkit_VERSION)
  _cuda_arch_property(version GLOBAL PROPERTY _cuda_arch_${decision}_toolkit_version)
  string(REGEX MATCH "^[0-9]+\\.[0-9]+" found "${found}")
  get_property(told GLOBAL PROPERTY _cuda_arch_told_${version}_${found} SET)
  if(version AND found AND NOT found STREQUAL version AND NOT told)
    set_property(GLOBAL PROPERTY _cuda_arch_told_${version}_${found} TRUE)
    _cuda_arch_need_judging(AuditReport)
    _cuda_arch_load(${decision})
    _cuda_arch_report_two_toolkits(${found})
  endif()
endfunction()

# Runs the audit.
function(_cuda_arch_audit)
  _cuda_arch_property(roots GLOBAL PROPERTY _cuda_arch_roots)
  _cuda_arch_directories_under(directories "${roots}")
  foreach(directory IN LISTS directories)
    _cuda_arch_unescape(directory "${directory}")
    _cuda_arch_audit_settings()
    _cuda_arch_audit_toolkits()
  endforeach()

  _cuda_arch_configurations(configs)
  foreach(config IN LISTS configs)
    _cuda_arch_audit_configuration("${directories}")
  endforeach()

  _cuda_arch_property(groups GLOBAL PROPERTY _cuda_arch_groups)
  _cuda_arch_property(out_of_sight GLOBAL PROPERTY _cuda_arch_out_of_sight)
  _cuda_arch_property(decisions GLOBAL PROPERTY _cuda_arch_decisions)
  if(out_of_sight AND decisions)
    list(REMOVE_DUPLICATES out_of_sight)
    _cuda_arch_prose(names "${out_of_sight}")
    message(STATUS "CudaArchSelect: unknown options, imported in a subdirectory: ${names}")
  endif()
  if(groups)
    _cuda_arch_need_judging(Parse Recipe AuditReport)
    _cuda_arch_report_audit("${groups}")
  endif()
endfunction()
