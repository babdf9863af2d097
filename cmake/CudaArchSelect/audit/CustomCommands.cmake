# CMake does not show custom commands, so those that call nvcc are sought in the files that ran.

_cuda_arch_use(support/Text model/CompileSettings)
_cuda_arch_use(audit/Calls audit/FileText audit/Groups audit/Options audit/Signs)

# Whether a call of add_custom_command or add_custom_target compiles CUDA code, by the look of it.
function(_cuda_arch_calls_nvcc out call)
  _cuda_arch_call_fields(call "${call}")
  set(text "${call.text}")
  set(blank "[ \t\r\n;]+")
  if(text MATCHES "^[^(]*(target|TARGET)" AND NOT text MATCHES "${blank}ALL${blank}")
    # Projects test their installation so, by hand.
    string(REGEX REPLACE "-D *CMAKE_CUDA_COMPILER[:=][^ \t\n]*" "" text "${text}")
  endif()
  string(REGEX REPLACE "COMMENT${blank}\"[^\"]*\"" "" text "${text}")
  string(REGEX REPLACE "${blank}COMMAND${blank}" " & " text "${text}")
  string(REGEX REPLACE "[ \"]echo${blank}[^&|;]*" " " text "${text}")

  set(nvcc "\\\${([A-Za-z_]*(CUDA_COMPILER|NVCC|NVCC_EXECUTABLE|nvcc))}")
  string(REGEX MATCHALL "[&|] +\"?[$]{[a-zA-Z_0-9]+}|[$]{ARG[NV]}" programs "${text}")
  string(REGEX REPLACE "[$]{(CMAKE_COMMAND|[A-Za-z0-9_]*_EXECUTABLE)}" "" programs "${programs}")
  string(REPLACE ";" " " programs " ${programs}")
  _cuda_arch_passed_text(passed "${programs}" "${call}")
  string(REGEX MATCH "[ \t\n\"(](${nvcc}|nvcc[ \t\r\n;])" passed "${passed}")
  string(REGEX REPLACE "${nvcc}" nvcc text "${text} ${passed} ")
  _cuda_arch_expand_references(text "${text}" "${call.file}" "${call.directory}")
  string(REGEX REPLACE "nvcc\"?${blank}(--version|-V|--list-gpu)" "" text "${text}")

  set(${out} FALSE PARENT_SCOPE)
  set(end "[ \t\r\n;\"$>]")
  if(text MATCHES "[ \t\n;\"/=:(]nvcc(\\.exe)?${end}|-gencode|-(offload|cuda-gpu)-arch=sm_")
    set(${out} TRUE PARENT_SCOPE)
  elseif(
    text MATCHES
    "\\.(ptx|cubin|fatbin)${end}.*\\.cu${end}|\\.cu${end}.*-arch=sm_|-arch=sm_.*\\.cu${end}"
  )
    set(${out} TRUE PARENT_SCOPE) # through a script
  endif()
endfunction()

# Whether a call `ran`: yes, no, or maybe where a variable names what it makes. And its `target`.
function(_cuda_arch_call_result out call)
  set(ran maybe)
  set(target "")
  set(end "\"?[ \t\r\n]")
  string(REGEX REPLACE "[$].CMAKE_CURRENT_BINARY_DIR./" "" text "${${call}.text}")
  if(text MATCHES "^[^(]*(target|TARGET)[ \t]*\\([ \t\r\n\"]*([-+.A-Za-z0-9_]+)${end}")
    set(ran no)
    if(TARGET ${CMAKE_MATCH_2})
      set(ran yes)
      set(target ${CMAKE_MATCH_2})
    endif()
  elseif(
    NOT ${call}.function AND text MATCHES
                             "^[^(]*\\([ \t\r\n]*OUTPUT[ \t\r\n\"]+([-+./A-Za-z0-9_]+)${end}"
  )
    set(name "${CMAKE_MATCH_1}")
    set(directory "${${call}.directory}")
    get_directory_property(source DIRECTORY "${directory}" SOURCE_DIR)
    if(NOT EXISTS "${source}/${name}") # asking would move that one; see Sources.cmake
      cmake_path(ABSOLUTE_PATH name BASE_DIRECTORY "${directory}" NORMALIZE)
      get_source_file_property(made "${name}" DIRECTORY "${directory}" GENERATED)
      set(ran no)
      if(made)
        set(ran yes)
      endif()
    endif()
  endif()
  set(${out}.ran ${ran} PARENT_SCOPE)
  set(${out}.target "${target}" PARENT_SCOPE)
endfunction()

# Notes the custom commands that call nvcc. Those of one file may be alternatives, so their
# architectures count together, and only if each spells its own out.
function(_cuda_arch_check_custom_commands directories)
  _cuda_arch_find_calls(calls add_custom_ "(command|target)")
  set(keys "")
  foreach(call IN LISTS calls)
    _cuda_arch_call_fields(call "${call}")
    _cuda_arch_calls_nvcc(compiles "${call}")
    if(NOT compiles OR call.file MATCHES "/FindCUDA.cmake$") # a copy, whose objects are read
      continue()
    endif()
    _cuda_arch_call_result(result call)
    _cuda_arch_running_directories(running "${call}")
    set(others "${running}")
    list(REMOVE_ITEM others ${directories})
    if(result.ran STREQUAL "no" OR others STREQUAL running)
      continue()
    endif()
    string(MD5 key "${call.file}")
    list(APPEND keys ${key})
    set(call.${key} "${call}")
    if(NOT DEFINED targets.${key})
      set(targets.${key} "")
    endif()
    list(APPEND targets.${key} ${result.target})
    if(NOT call.function)
      _cuda_arch_expand_references(call.text "${call.text}" "${call.file}" "${call.directory}")
    endif()
    _cuda_arch_naming_flags(flags "${call.text}")
    if(NOT flags OR flags MATCHES "[$]" OR result.ran STREQUAL "maybe")
      set(flags "?")
    endif()
    list(
      TRANSFORM flags REPLACE "^-arch=(sm|compute)_(.+)$"
                              "-gencode=arch=compute_\\2,code=%5B\\1_\\2,compute_\\2%5D"
    )
    list(APPEND flags.${key} ${flags})
  endforeach()

  list(REMOVE_DUPLICATES keys)
  foreach(key IN LISTS keys)
    _cuda_arch_call_fields(call "${call.${key}}")
    _cuda_arch_short_path(file "${call.file}")
    _cuda_arch_escape(file "${file}")
    set(settings "")
    if(NOT "?" IN_LIST flags.${key})
      _cuda_arch_compile_settings(settings "" "${flags.${key}}" object "")
    endif()
    set(why "a custom command calls nvcc in <>")
    _cuda_arch_add_sign(
      command "${targets.${key}}" "${why}" "${file}" "${call.directory}" "${settings}"
    )
  endforeach()
endfunction()
