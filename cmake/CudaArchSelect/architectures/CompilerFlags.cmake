# Finding the flags that bear on device code, and reading what they build.
#
# A *canonical flag* is one escaped element of a list:
#
# -arch=V, -code=V, -gencode=arch=V,code=V   several codes of a -gencode are in brackets
# -compress-mode=V, -Xfatbin=-compress-mode=V, -no-compress
# -rdc=V, -dlto, -ptx, -cubin, -optix-ir, -concat, -enable-tile, -simt-only
# -optf=V                                    an options file, which is not opened here
# unread=V                                   a word that the generator or the shell fills in
# --[no-]offload-arch=V, --[no-]cuda-include-ptx=V, --[no-]offload-new-driver
# stray=V                                    a value whose option is gone, as in arch=compute_80

# The canonical flags, if any, for an option in its short spelling and its value.
function(_cuda_arch_canonical_flag out name value)
  set(flag "${name}=${value}")
  if(name STREQUAL "-gencode")
    string(REGEX REPLACE "%5C\"" "\"" flag "${flag}")
    string(REGEX REPLACE "\"code=|code=\"" "code=%5B" flag "${flag}")
    string(REPLACE "\"" "%5D" flag "${flag}")
    string(REGEX REPLACE "%5B([a-z0-9_]*)%5D" "\\1" flag "${flag}")
    string(REGEX REPLACE "^-gencode=(code=.*), *(arch=[^,]*)$" "-gencode=\\2,\\1" flag "${flag}")
    string(REGEX REPLACE ", +code=" ",code=" flag "${flag}")
    string(REGEX REPLACE ",$" "" flag "${flag}")
  elseif(name STREQUAL "-Xfatbin")
    string(
      REGEX MATCHALL "-compress-mode=[a-z?]+|-compress=false|-concat|[?]|-optf|-options-file" flag
            "${value}"
    )
    list(TRANSFORM flag REPLACE "^-compress=false$" "-no-compress")
    list(TRANSFORM flag REPLACE "^-opt.*" "-optf=")
    list(TRANSFORM flag REPLACE "^[?]$" "unread=expression")
    list(TRANSFORM flag REPLACE "^-compress-mode" "-Xfatbin=-compress-mode")
  endif()
  set(${out} "${flag}" PARENT_SCOPE)
endfunction()

# The canonical flag for an option that has no value, or "".
function(_cuda_arch_canonical_switch out word)
  set(flag "")
  if(word MATCHES "^-?(-(ptx|cubin|optix-ir|no-compress|concat|enable-tile|simt-only))$")
    set(flag ${CMAKE_MATCH_1})
  elseif(word MATCHES "^--?tile-only$")
    set(flag -enable-tile)
  elseif(word MATCHES "^(-dc|--device-c|-f(gpu|cuda)-rdc)$")
    set(flag -rdc=true)
  elseif(word MATCHES "^-fno-(gpu|cuda)-rdc$")
    set(flag -rdc=false)
  elseif(word MATCHES "^(-dlto|--dlink-time-opt|--?lto)$")
    set(flag -dlto)
  elseif(word MATCHES "^--(no-)?offload-new-driver$")
    set(flag ${word})
  endif()
  set(${out} "${flag}" PARENT_SCOPE)
endfunction()

# The canonical flags among the escaped words of a command line, in order.
function(_cuda_arch_architecture_flags out words)
  set(
    short_names
    --gpu-architecture:-arch
    --gpu-code:-code
    --generate-code:-gencode
    --compress-mode:-compress-mode
    --fatbin-options:-Xfatbin
    --relocatable-device-code:-rdc
    --options-file:-optf
    --cuda-gpu-arch:--offload-arch
    --no-cuda-gpu-arch:--no-offload-arch
  )
  set(wanted "-(arch|code|gencode|compress-mode|Xfatbin|rdc|optf)")
  string(APPEND wanted "|--(no-)?(offload-arch|cuda-include-ptx)")
  # Options whose next word is their value, and could be taken for a flag.
  set(other "-X[a-z_-]+|--[a-z]+-options|-[DUILlo]|-include|-isystem|-mllvm|-?-keep-dir|-odir")
  string(APPEND other "|--(un)?define-macro|--include-path|--output-directory|-?-run-args")

  set(flags "")
  set(pending "")
  foreach(word IN LISTS words)
    if(pending STREQUAL "other")
      set(pending "")
    elseif(NOT pending STREQUAL "")
      _cuda_arch_canonical_flag(flag ${pending} "${word}")
      list(APPEND flags ${flag})
      set(pending "")
    elseif(word MATCHES "^(-[-a-zA-Z_]+)(=|$)")
      set(name ${CMAKE_MATCH_1})
      if(";${short_names}" MATCHES ";${name}:([^;]+)")
        set(name ${CMAKE_MATCH_1})
      endif()
      if(name MATCHES "^(${wanted})$" AND word MATCHES "=")
        string(REGEX MATCH "=.*" value "${word}")
        string(SUBSTRING "${value}" 1 -1 value)
        _cuda_arch_canonical_flag(flag ${name} "${value}")
        list(APPEND flags ${flag})
      elseif(name MATCHES "^(${wanted})$")
        set(pending ${name})
      elseif(word MATCHES "^(${other})$")
        set(pending other)
      else()
        _cuda_arch_canonical_switch(flag "${word}")
        list(APPEND flags ${flag})
      endif()
    elseif(word MATCHES "^@([^@]+)$")
      list(APPEND flags "-optf=${CMAKE_MATCH_1}")
    elseif(word MATCHES "^(-+[?]|[?]([^?]|$))")
      list(APPEND flags unread=expression)
    elseif(word MATCHES "^(`|[$]+[({A-Za-z])")
      list(APPEND flags unread=shell)
    elseif(word MATCHES "^(arch|code)=|^(sm|compute)_[0-9]+[af]?(,|$)")
      list(APPEND flags "stray=${word}")
    endif()
  endforeach()
  if(pending MATCHES "^-(arch|code|gencode)$")
    list(APPEND flags "${pending}=")
  endif()
  set(${out} "${flags}" PARENT_SCOPE)
endfunction()

# What a compiler builds from the numeric entries of a CMake list and canonical flags. `output` is
# object, fatbin, ptx, cubin or optix; `native` has the capabilities that "native" finds, if known.
#
# codes        what is built
# basis        given, default (nothing names an architecture) or unknown
# lacking      codes that are named, embedded or not, and that the toolkit cannot build
# refusal      any other reason why the compiler refuses the command, as a sentence, or ""
# compressed   whether the code is compressed in the format that older drivers do not know
function(_cuda_arch_read_compiler_flags out entries flags output toolkit native)
  if(output STREQUAL "object" AND ";${flags};" MATCHES ";-(ptx|cubin|optix)(-ir)?;")
    set(output ${CMAKE_MATCH_1})
  endif()
  if(";${flags}" MATCHES ";(-arch|-code|-gencode|--offload-arch)=[^;]*[$@`]")
    set(built.basis unknown) # the build tool or its shell fills it in
  elseif(NOT native AND ";${flags}" MATCHES ";--offload-arch=[^;]*native")
    set(built.basis unknown)
  elseif(${toolkit}.clang)
    _cuda_arch_use(architectures/ClangFlags)
    _cuda_arch_read_clang_flags(built "${entries}" "${flags}" ${output} ${toolkit} "${native}")
  else()
    _cuda_arch_use(architectures/NvccFlags)
    _cuda_arch_read_nvcc_flags(built "${entries}" "${flags}" ${output} ${toolkit} "${native}")
  endif()
  if(built.basis STREQUAL "unknown")
    set(built.codes "")
    set(built.lacking "")
    set(built.refusal "")
  endif()
  _cuda_arch_sort(built.codes "${built.codes}")
  _cuda_arch_sort(built.lacking "${built.lacking}")

  # nvcc hands its own mode to fatbinary after those of -Xfatbin, and the last one counts.
  string(REGEX MATCHALL "-Xfatbin=-compress-mode=[a-z]*" passed_on "${flags}")
  string(REGEX MATCHALL ";-compress-mode=[a-z]*" own ";${flags}")
  set(built.compressed FALSE)
  if("${passed_on}${own}" MATCHES "=(size|balance)$" AND NOT "-no-compress" IN_LIST flags)
    if(output MATCHES "^(object|fatbin)$")
      set(built.compressed TRUE)
    endif()
  endif()
  _cuda_arch_return(${out} built codes basis lacking refusal compressed)
endfunction()
