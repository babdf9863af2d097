# Making Clang embed the PTX that a list asks for.
#
# From version 20 Clang embeds PTX only when told to, and CMake tells it only from 4.5. Older CMake
# still turns it off for each -real entry. So it is turned on for all in the compile rule, which
# comes before CMake's flags and the project's, and outlives any change to CMAKE_CUDA_FLAGS.

# The variables that the current directory needs changed: their `names`, and a field of each name.
# It may be called again, and while CUDA is being enabled or afterwards.
function(_cuda_arch_clang_ptx_rules out)
  set(${out}.names "" PARENT_SCOPE)
  if(CMAKE_VERSION VERSION_GREATER_EQUAL 4.5 OR NOT CMAKE_CUDA_COMPILER_ID STREQUAL "Clang")
    return()
  elseif(CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 20)
    return()
  endif()

  # Separable code and PTX output have no use for it, and -Werror would make that fatal.
  set(flag "--start-no-unused-arguments --cuda-include-ptx=all --end-no-unused-arguments")
  set(names "")
  foreach(step IN ITEMS OBJECT WHOLE_COMPILATION SEPARABLE_COMPILATION)
    set(name CMAKE_CUDA_COMPILE_${step})
    _cuda_arch_variable(rule ${name})
    if(rule MATCHES "<FLAGS>" AND NOT rule MATCHES "${flag}")
      string(REPLACE "<FLAGS>" "${flag} <FLAGS>" rule "${rule}")
      set(${out}.${name} "${rule}" PARENT_SCOPE)
      list(APPEND names ${name})
    endif()
  endforeach()
  # While CUDA is being enabled, CMake has yet to make its rules, and puts this into each.
  _cuda_arch_variable(extra _CMAKE_CUDA_EXTRA_FLAGS)
  if(NOT CMAKE_CUDA_INFORMATION_LOADED AND NOT extra MATCHES "${flag}")
    set(${out}._CMAKE_CUDA_EXTRA_FLAGS "${extra} ${flag}" PARENT_SCOPE)
    list(APPEND names _CMAKE_CUDA_EXTRA_FLAGS)
  endif()
  set(${out}.names "${names}" PARENT_SCOPE)
endfunction()
