"""Generator expressions to put around some options, which stand for the {}."""

# The audit must read these. They hold for CUDA sources on Linux.
SIMPLE = [
    "$<$<COMPILE_LANGUAGE:CUDA>:{}>",
    "$<$<COMPILE_LANGUAGE:CUDA>:{}>",
    "$<$<COMPILE_LANGUAGE:CXX,CUDA>:{}>",
    "$<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:{}>",
    "$<$<AND:$<COMPILE_LANGUAGE:CUDA>,$<BOOL:ON>>:{}>",
    "$<$<OR:$<PLATFORM_ID:Windows>,$<CUDA_COMPILER_ID:NVIDIA>>:{}>",
    "$<$<PLATFORM_ID:Darwin,Linux>:{}>",
    "$<$<STREQUAL:$<PLATFORM_ID>,Linux>:{}>",
    "$<$<VERSION_GREATER:$<CUDA_COMPILER_VERSION>,11>:{}>",
    "$<$<VERSION_LESS_EQUAL:1.9,1.10>:{}>",
    "$<BUILD_INTERFACE:{}>",
]
SIMPLE_MAYBE_FALSE = [
    "$<$<CONFIG:Debug>:{}>",
    "$<$<NOT:$<CONFIG:Debug>>:{}>",
    "$<IF:$<CONFIG:Debug>,,$<1:{}>>",
    "$<$<OR:$<CONFIG:Release>,$<BOOL:>>:{}>",
    "$<$<COMPILE_LANGUAGE:CXX>:{}>",
    "$<$<COMPILE_LANG_AND_ID:CUDA,Clang>:{}>",
    "$<$<PLATFORM_ID:Windows>:{}>",
    "$<$<VERSION_LESS:$<CUDA_COMPILER_VERSION>,12.5>:{}>",
    "$<$<TARGET_EXISTS:absent>:{}>",
    "$<$<BOOL:OFF>:{}>",
    "$<INSTALL_INTERFACE:{}>",
]
# It may call these not checked.
EXOTIC = [
    "$<$<STREQUAL:$<UPPER_CASE:a>,A>:{}>",
    "$<$<IN_LIST:a,b>:{}>",
    "$<$<BOOL:$<TARGET_PROPERTY:NAME>>:{}>",
    "$<IF:$<EQUAL:1,1>,$<1:{}>,>",
    "$<GENEX_EVAL:$<1:{}>>",
]
