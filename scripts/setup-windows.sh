# shellcheck shell=bash disable=SC2154
# What the tests under Wine need. Source setup.sh first.

# need_windows_wheels NAME REQUIREMENT...: unpacked into $cache/windows/NAME.
need_windows_wheels() {
  need_wheels "windows/$1" --platform win_amd64 --no-compile "${@:2}"
}

need_windows_cmake() { need_windows_wheels "cmake-$1" "cmake==$1.*"; }

need_windows_cuda() {
  need_windows_wheels "cuda-$1" nvidia-{cuda-nvcc,cuda-runtime,cuda-crt,nvvm}"==$1.*"
}

# Wine, the compilers behind the stand-ins, and the real Windows builds of CMake, Ninja and nvcc.
# tests/wine/ makes a prefix of them, in the folder that TEST_WINDOWS names.
need_windows() {
  need_packages clang-19 g++-mingw-w64-x86-64-posix lld-19 wine wine64
  need_python
  need_windows_wheels ninja ninja==1.13.2
  in_parallel need_windows_cmake 3.22 4.5
  in_parallel need_windows_cuda 13.0 13.5
  [[ -d $cache/windows/runtime ]] || # as it is shipped, for the tool to read
    pip download -q --no-deps --platform win_amd64 -d "$cache/windows/runtime" 'nvidia-cuda-runtime==13.0.*'
  export TEST_WINDOWS=$cache/windows
}
