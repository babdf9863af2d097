# Which installed toolkit a build takes.
#
# A build folder selects once, as CMake does. The cache entry _cuda_arch_selected holds the value of
# CUDA_ARCH_TOOLKIT, the installation, and notes for the status block; it lives and dies with
# CMake's own entries.

_cuda_arch_use(toolkit/BestToolkit toolkit/HostCompiler toolkit/Installation toolkit/Installed)
_cuda_arch_use(toolkit/Rank toolkit/Requested)

# Why the best installation was taken. `usual` is the one that CMake would take, or "".
function(_cuda_arch_why_selected out best usual installed asked)
  _cuda_arch_installation_versions(versions "${installed}")
  _cuda_arch_prose(versions "${versions}")
  set(text "by CUDA_ARCH_TOOLKIT=${asked}, among ${versions}")
  if(asked STREQUAL "")
    set(text "as CMake finds no nvcc, among ${versions}")
  endif()
  _cuda_arch_installation_versions(version "${usual}")
  _cuda_arch_shortfall(shortfall "${${best}.usual_score}" ${${best}.score})
  if(usual STREQUAL "${${best}.found}")
    string(APPEND text ": CMake's own choice, and none suits better")
  elseif(usual AND shortfall)
    string(APPEND text ": CMake's own choice, ${version}, ${shortfall}")
  else()
    string(APPEND text ": the newest of those that suit best")
  endif()
  set(${out} "${text}" PARENT_SCOPE)
endfunction()

# Selects among all that is installed. `found` is "" if none is as `asked`.
function(_cuda_arch_select_anew out asked usual_nvcc hosts)
  if(usual_nvcc STREQUAL "" AND NOT asked STREQUAL "")
    find_program(
      _cuda_arch_usual nvcc PATHS ENV CUDA_PATH PATH_SUFFIXES bin NO_CACHE NO_CMAKE_SYSTEM_PATH
                                                                           NO_CMAKE_FIND_ROOT_PATH
    )
    _cuda_arch_variable(usual_nvcc _cuda_arch_usual)
  endif()
  set(usual "")
  if(usual_nvcc)
    _cuda_arch_installation_at(usual ignored "${usual_nvcc}")
  else()
    set(usual_nvcc "")
  endif()
  _cuda_arch_installed(installed notes "${usual_nvcc}")
  _cuda_arch_installations_of(wanted "${installed}" "${asked}")
  set(best.found "")
  if(wanted)
    if(NOT usual IN_LIST wanted)
      set(usual "")
    endif()
    _cuda_arch_best_toolkit(best "${wanted}" "${usual}" ${hosts})
    _cuda_arch_why_selected(why best "${usual}" "${installed}" "${asked}")
    list(TRANSFORM notes PREPEND "Note     ")
    list(PREPEND notes "Chosen   ${why}")
  endif()
  set(${out}.found "${best.found}" PARENT_SCOPE)
  set(${out}.notes "${notes}" PARENT_SCOPE)
endfunction()

# The toolkit to take: its installation (`found`) or "", the fields of that, and a `host` compiler
# to give it or "".
#
# `usual_nvcc` is what CMake has found, or "". `need` is `required`, where having none is
# refused, or `optional`, where the project can do without CUDA. `legacy` says that FindCUDA asks.
function(_cuda_arch_select out usual_nvcc need legacy)
  # cmake-lint: disable=C0103
  _cuda_arch_toolkit_setting(asked)
  _cuda_arch_named_compiler(named)
  _cuda_arch_host_settings(hosts ${legacy})
  _cuda_arch_cached(notes _cuda_arch_selected)
  set(kept_for "")
  set(found "")
  set(kept.compiler "")
  if(notes)
    list(POP_FRONT notes kept_for found)
    _cuda_arch_installation_fields(kept "${found}")
  endif()

  if(NOT named.path STREQUAL "" AND NOT named.path STREQUAL kept.compiler)
    _cuda_arch_installation_at(found ignored "${named.path}")
    set(notes "Chosen   by ${named.origin}")
  elseif(
    named.path STREQUAL "" AND NOT (kept_for STREQUAL "=${asked}" AND EXISTS "${kept.compiler}")
  )
    _cuda_arch_select_anew(new "${asked}" "${usual_nvcc}" hosts)
    set(found "${new.found}")
    set(notes "${new.notes}")
  endif()

  # A toolkit that nobody asked for must not turn a build without CUDA into a refusal, or put this
  # machine's code into a cross build.
  if(found AND need STREQUAL "optional" AND asked STREQUAL "" AND kept.compiler STREQUAL "")
    set(best.score 0)
    if(NOT CMAKE_CROSSCOMPILING)
      _cuda_arch_best_toolkit(best "${found}" "" hosts)
    endif()
    if(NOT best.score MATCHES "^11")
      set(found "")
    endif()
  endif()

  set(host "")
  if(found)
    _cuda_arch_installation_fields(toolkit "${found}")
    _cuda_arch_return(${out} toolkit version architectures compiler home clang)
    _cuda_arch_host_to_take(host ignored toolkit hosts)
    if(NOT host STREQUAL "")
      _cuda_arch_escape(note "Host     ${host}, as CUDA ${toolkit.version} rejects the default one")
      list(APPEND notes "${note}")
      list(REMOVE_DUPLICATES notes)
    endif()
    set(_cuda_arch_selected "=${asked};${found};${notes}" CACHE INTERNAL "CudaArchSelect's toolkit")
  elseif(named.path STREQUAL "" AND asked MATCHES "^[0-9]")
    _cuda_arch_use(toolkit/SetupFaults)
    set(facts "CUDA ${asked}, which CUDA_ARCH_TOOLKIT asks for, is not installed.\n")
    _cuda_arch_refuse_toolkit("${facts}" ${asked})
  elseif(need STREQUAL "required" AND NOT named.origin MATCHES "^(CMAKE_CUDA_COMPILER|CUDACXX)$")
    _cuda_arch_use(toolkit/SetupFaults)
    _cuda_arch_refuse_toolkit("There is no working CUDA compiler.\n" "${asked}")
  endif()
  _cuda_arch_return_variables(${out} found host)
endfunction()
