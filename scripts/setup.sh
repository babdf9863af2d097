# shellcheck shell=bash
# Installs what the other scripts need, on Debian or Ubuntu. Each function says what it is about to
# install, and does nothing if that is there. All but system packages goes into one cache folder.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cache=${XDG_CACHE_HOME:-$HOME/.cache}/cuda-arch-select

say() { printf '==> %s\n' "$*" >&2; }
have() { command -v "$1" >/dev/null; }

# in_parallel FUNCTION ARGUMENT...: calls it with each, on all cores. Fails if any call does.
in_parallel() {
  local argument job failed=0 pending=()
  for argument in "${@:2}"; do
    while (($(jobs -rp | wc -l) >= $(nproc))); do
      sleep 0.1 # wait -n would take away the status that is collected below
    done
    "$1" "$argument" &
    pending+=($!)
  done
  for job in "${pending[@]}"; do
    wait "$job" || failed=1
  done
  return $failed
}

# missing_packages PACKAGE...: prints those that are not installed, one a line.
missing_packages() {
  local package
  for package in "$@"; do
    dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || echo "$package"
  done
}

# need_packages PACKAGE...
need_packages() {
  local missing sudo=()
  mapfile -t missing < <(missing_packages "$@")
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || sudo=(sudo)
  if ! have apt-get || ! have "${sudo[0]:-apt-get}"; then
    say "Please install these packages, then run this again: ${missing[*]}"
    exit 1
  fi
  say "Installing with ${sudo[*]:+sudo }apt-get: ${missing[*]}"
  "${sudo[@]}" apt-get update -qq
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# need_python REQUIREMENT...: in a virtual environment, which goes first on PATH.
need_python() {
  local requirement missing=() venv=$cache/venv
  if [[ ! -x $venv/bin/pip ]]; then
    python3 -c 'import ensurepip' 2>/dev/null || need_packages python3-venv ca-certificates
    python3 -m venv "$venv"
  fi
  for requirement in "$@"; do
    grep -qxF "$requirement" "$venv/installed" 2>/dev/null || missing+=("$requirement")
  done
  if ((${#missing[@]})); then
    say "Installing with pip into $venv: ${missing[*]}"
    "$venv/bin/pip" install -q "${missing[@]}"
    printf '%s\n' "${missing[@]}" >>"$venv/installed"
  fi
  [[ $PATH == "$venv/bin:"* ]] || PATH=$venv/bin:$PATH
}

# need_conda NAME PACKAGE...: from conda-forge, into $cache/NAME.
need_conda() {
  local prefix=$cache/$1
  shift
  [[ $(cat "$prefix/installed" 2>/dev/null) != "$*" ]] || return 0
  say "Installing from conda-forge into $prefix: $*"
  rm -rf "$prefix"
  if have micromamba; then
    micromamba create -q -y -p "$prefix" --override-channels -c conda-forge "$@" >/dev/null
  else
    need_python py-rattler==0.30.0
    python "$root/scripts/conda_install.py" "$prefix" "$@"
  fi
  echo "$*" >"$prefix/installed"
}

# need_conda_cuda VERSION [PACKAGE...]: its nvcc is $cache/cuda-VERSION/bin/nvcc.
need_conda_cuda() {
  need_conda "cuda-$1" cuda-nvcc-impl cuda-cudart-dev cuda-cudart-static "cuda-version=$1" "${@:2}"
}

# Real drivers' libraries, which start without a GPU, in $cache/driver-NUMBER/cuda-compat.
need_real_drivers() {
  need_conda driver-575 cuda-compat=12.9
  need_conda driver-595 cuda-compat=13.2
  export TEST_DRIVERS=$cache/driver-575/cuda-compat:$cache/driver-595/cuda-compat
}

# The GCC that builds the tool for Windows, in $cache/gcc-windows.
need_windows_gcc() { need_conda gcc-windows gxx_impl_win-64=14; }

# need_wheels NAME PIP-ARGUMENT...: unpacked into $cache/NAME.
need_wheels() {
  local prefix=$cache/$1
  shift
  [[ $(cat "$prefix/installed" 2>/dev/null) != "$*" ]] || return 0
  need_python
  say "Installing with pip into $prefix: $*"
  rm -rf "$prefix"
  pip install -q --no-deps --only-binary :all: --target "$prefix" "$@"
  echo "$*" >"$prefix/installed"
}

# need_wheel_cuda VERSION [NAME]: from NVIDIA's wheels; its nvcc is $cache/NAME/nvidia/cu13/bin/nvcc.
need_wheel_cuda() {
  need_wheels "${2:-cuda-$1}" nvidia-{cuda-nvcc,cuda-runtime,cuda-crt,nvvm}"==$1.*"
}

# The address of Debian 12 among apt's sources, or nothing.
debian_mirror() {
  # shellcheck disable=SC2016
  apt-get indextargets --no-release-info --format '$(REPO_URI)' 'Release: bookworm' \
    'Architecture: amd64' 2>/dev/null | awk '$1 ~ /debian\/?$/ && !seen++ { print $1 }' || true
}

# apt_get_into FOLDER ARGUMENT...: with lists of its own, which needs no root and leaves the
# system's as they are. The sources are FOLDER/sources.list, or else the system's.
apt_get_into() {
  local options=(-qq -o APT::Sandbox::User="$(id -un)" -o Dir::Cache="$1")
  options+=(-o Dir::State::Lists="$1/lists")
  [[ ! -e $1/sources.list ]] ||
    options+=(-o Dir::Etc::SourceList="$1/sources.list" -o Dir::Etc::SourceParts=/dev/null)
  mkdir -p "$1/lists/partial"
  (cd "$1" && apt-get "${options[@]}" update && apt-get "${options[@]}" "${@:2}")
}

# download_debian FOLDER deb|deb-src COMPONENT PACKAGE...: from Debian 12.
download_debian() {
  local get=(download)
  [[ $2 == deb ]] || get=(source --only-source --download-only)
  mkdir -p "$1"
  echo "$2 $(debian_mirror) bookworm $3" >"$1/sources.list"
  apt_get_into "$1" "${get[@]}" "${@:4}"
}

# need_tool_libraries [PACKAGE...]: what the tool is built with, and further packages. Sets
# `libraries` to CMake's arguments for them. Without root they are unpacked into the cache, and
# linked in, so that the program outlasts the cache.
# shellcheck disable=SC2034,SC2120
need_tool_libraries() {
  local missing file prefix=$cache/packages
  set -- "$@" ninja-build nlohmann-json3-dev lib{cli11,archive,zstd,lz4}-dev zlib1g-dev
  libraries=()
  if [[ -z $(missing_packages "$@") ]] || ((EUID == 0)) || ! have apt-get; then
    need_packages "$@"
    return
  fi
  mapfile -t missing < <(missing_packages "$@" nettle-dev liblzma-dev libbz2-dev |
    grep -vxFf <(cat "$prefix/installed" 2>/dev/null))
  if ((${#missing[@]})); then
    say "Unpacking into $prefix: ${missing[*]}"
    apt_get_into "$prefix/work" download "${missing[@]}"
    for file in "$prefix"/work/*.deb; do
      dpkg -x "$file" "$prefix"
    done
    rm -r "$prefix/work"
    printf '%s\n' "${missing[@]}" >>"$prefix/installed"
  fi
  PATH=$PATH:$prefix/usr/bin
  libraries=("-DCMAKE_PREFIX_PATH=$prefix/usr" -DCUDA_ARCH_STATIC_TOOL=ON)
}

# CUDA 11.8 in $cache/cuda-11.8, laid out as NVIDIA's installer would. Only Debian packages an nvcc
# from before 12.0. It takes GCC 11 from its own folder.
need_cuda_11() {
  local prefix=$cache/cuda-11.8 work=$cache/cuda-11.8/work lib=./usr/lib/x86_64-linux-gnu
  if [[ -e $prefix/installed ]]; then
    return
  elif [[ -z $(debian_mirror) ]]; then
    say "Leaving out CUDA 11.8, which comes from Debian 12 for x86-64"
    return
  fi
  say "Unpacking Debian's CUDA 11.8 into $prefix"
  rm -rf "$prefix"
  mkdir -p "$work" "$prefix"/{bin,lib64,nvvm/bin}
  download_debian "$work" deb non-free nvidia-cuda-toolkit nvidia-cuda-dev libcudart11.0
  dpkg -x "$work"/nvidia-cuda-toolkit_*.deb "$work"
  dpkg -x "$work"/libcudart11.0_*.deb "$work"
  # tar stops before the gigabytes of other libraries, which breaks the pipe.
  tar -x -C "$work" --occurrence ./usr/include $lib/libcuda{devrt,rt_static}.a \
    < <(dpkg-deb --fsys-tarfile "$work"/nvidia-cuda-dev_*.deb 2>/dev/null)
  mv "$work"/usr/bin/{cudafe++,cuobjdump,fatbinary,nvlink,ptxas} "$prefix/bin"
  mv "$work"/usr/lib/nvidia-cuda-toolkit/bin/{crt,nvcc} "$prefix/bin"
  mv "$work/usr/lib/nvidia-cuda-toolkit/bin/cicc" "$prefix/nvvm/bin"
  mv "$work/usr/lib/nvidia-cuda-toolkit/libdevice" "$prefix/nvvm"
  mv "$work/usr/include" "$prefix"
  mv "$work/$lib"/libcuda* "$prefix/lib64"
  ln -s libcudart.so.11.0 "$prefix/lib64/libcudart.so"
  ln -s /usr/bin/gcc-11 "$prefix/bin/gcc"
  ln -s /usr/bin/g++-11 "$prefix/bin/g++"
  # shellcheck disable=SC2016
  printf '%s\n' 'TOP = $(_HERE_)/..' 'PATH += $(_HERE_):$(TOP)/nvvm/bin:' \
    'NVVMIR_LIBRARY_DIR = $(TOP)/nvvm/libdevice' 'INCLUDES += "-I$(TOP)/include"' \
    'LIBRARIES += "-L$(TOP)/lib64"' >"$prefix/bin/nvcc.profile"
  rm -rf "$work"
  touch "$prefix/installed"
}

# A toolkit for AArch64 in $cache/cuda-cross/nvidia/cu13: this machine's nvcc with the Arm runtime.
need_cross_cuda() {
  need_wheel_cuda 13.2 cuda-cross
  need_wheels cuda-arm --platform manylinux2014_aarch64 'nvidia-cuda-runtime==13.2.*'
  cp "$cache"/cuda-arm/nvidia/cu13/lib/* "$cache/cuda-cross/nvidia/cu13/lib"
}

need_cxx_tools() {
  local missing=()
  have cmake || missing+=(cmake)
  have g++ || missing+=(g++)
  have make || missing+=(make)
  need_packages "${missing[@]}"
}

# Those, and an nvcc on PATH or in CUDACXX.
need_build_tools() {
  local version=13.2
  need_cxx_tools
  if [[ -n ${CUDACXX:-} ]] || have nvcc; then
    return
  elif [[ -x /usr/local/cuda/bin/nvcc ]]; then
    PATH=$PATH:/usr/local/cuda/bin
    return
  fi
  # The module knows whether this machine's GPU and driver can use CUDA 13.
  cmake -DCUDA_ARCH_TOOLKIT=$version -P "$root/cmake/CudaArchSelect.cmake" &>/dev/null || version=12.9
  say "There is no CUDA compiler on PATH; using CUDA $version from conda-forge"
  need_conda_cuda $version
  # FindCUDA calls this nvcc through a link, from where it finds its own programs only on PATH.
  PATH=$PATH:$cache/cuda-$version/bin:$cache/cuda-$version/nvvm/bin
}

need_test_tools() {
  need_build_tools
  need_python pytest==9.2.0 jsonschema==4.26.0 uv==0.13.15
  if ! have cuobjdump; then
    need_conda cuobjdump cuda-cuobjdump
    PATH=$PATH:$cache/cuobjdump/bin
  fi
}

# nvcc_of VERSION: where need_all_toolkits puts it. NVIDIA's wheels are ahead of conda-forge.
nvcc_of() {
  case $1 in
  13.0 | 13.5) echo "$cache/cuda-$1/nvidia/cu13/bin/nvcc" ;;
  *) echo "$cache/cuda-$1/bin/nvcc" ;;
  esac
}

# The toolkits of the matrix, and Clang, where the tests find them.
need_all_toolkits() {
  local version old
  need_packages clang-19 g++-11
  need_cuda_11 & # a long download
  old=$!
  need_conda clang-21 clangxx=21 clang-tools=21 # the tools have the linker that CUDA needs
  need_conda_cuda 12.4 libcurand-dev # Clang includes one of its headers
  for version in 12.0 12.9 13.1 13.2; do
    need_conda_cuda $version
  done
  need_conda gcc-14 gxx_impl_linux-64=14 # too new for CUDA 12.4
  TEST_GCC_14=$cache/gcc-14/bin/$(uname -m)-conda-linux-gnu-gcc
  export TEST_GCC_14
  need_wheel_cuda 13.0
  need_wheel_cuda 13.5
  export TEST_CLANG_21=$cache/clang-21/bin/clang++ TEST_TOOLKITS=
  for version in 12.0 12.4 12.9 13.0 13.1 13.2 13.5; do
    TEST_TOOLKITS+=$(nvcc_of $version):
  done
  wait $old
  [[ ! -e $cache/cuda-11.8/installed ]] || TEST_TOOLKITS+=$(nvcc_of 11.8)
}
