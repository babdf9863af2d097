# Calls the module's functions directly. Run any other file of this folder with cmake -P.
cmake_minimum_required(VERSION 3.22...4.5)
include("${CMAKE_CURRENT_LIST_DIR}/../../cmake/CudaArchSelect/Load.cmake")

# expect(<value> <function> <argument>...): the function's first output is the value. The function
# is named without its prefix, and the arguments are those that follow the output.
function(expect value function)
  set(call "")
  set(index 2)
  while(index LESS ARGC) # ARGN would split lists and lose empty arguments
    string(APPEND call " [==[${ARGV${index}}]==]")
    math(EXPR index "${index} + 1")
  endwhile()
  cmake_language(EVAL CODE "_cuda_arch_${function}(result ${call})")
  if(NOT result STREQUAL value)
    message(SEND_ERROR "${function} gave \"${result}\", not \"${value}\"")
  endif()
endfunction()
