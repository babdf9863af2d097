# shellcheck shell=bash
# What scripts/wheel needs for a platform: a compiler for old systems, and static libraries.
# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

sources=$cache/wheel-sources
from_debian=(bzip2 libarchive libzstd lz4 xz-utils)

# need_compiler PLATFORM: sets `toolchain` to CMake's arguments for it, and `prefix` to the folder
# of its libraries.
need_compiler() {
  local system=Linux processor=$1 tools=$cache/gcc-$1/bin/$1-conda-linux-gnu
  if [[ $1 == windows ]]; then
    need_windows_gcc
    system=Windows processor=AMD64 tools=$cache/gcc-windows/bin/x86_64-w64-mingw32
  else
    # glibc 2.17 is older than that of any Jetson, and of any system that CUDA 11 supports.
    need_conda "gcc-$1" "gxx_impl_linux-${1/x86_/}=14" "sysroot_linux-${1/x86_/}=2.17"
    rm -f "$cache/gcc-$1"/lib/gcc/*/*/specs # it would put this folder in the program's RPATH
  fi
  prefix=$cache/wheel-libraries-$1
  toolchain=(
    "-DCMAKE_SYSTEM_NAME=$system" "-DCMAKE_SYSTEM_PROCESSOR=$processor"
    "-DCMAKE_C_COMPILER=$tools-gcc" "-DCMAKE_CXX_COMPILER=$tools-g++"
    "-DCMAKE_FIND_ROOT_PATH=$prefix" "-DCMAKE_PREFIX_PATH=$prefix"
    -DCMAKE_FIND_ROOT_PATH_MODE_{INCLUDE,LIBRARY,PACKAGE}"=ONLY"
  )
}

# Debian 12's sources. It has no zlib-ng, which comes with its Python binding.
need_library_sources() {
  [[ ! -d $sources ]] || return 0
  [[ -n $(debian_mirror) ]] || { say "The wheels are built on Debian 12 for x86-64" && exit 1; }
  need_packages dpkg-dev
  need_python
  say "Downloading the sources of the tool's libraries into $sources"
  local work=$sources.partial name
  rm -rf "$work"
  download_debian "$work/downloads" deb-src main "${from_debian[@]}"
  for name in "${from_debian[@]}"; do
    dpkg-source -q --no-check --no-copy -x "$work/downloads/$name"_*.dsc "$work/$name"
  done
  echo "zlib-ng==1.1.0 --hash=sha256:08a3a8468d4f130e3dc80d28ec42fcc7a878a57dfed616233e791066327d78a3" |
    pip download -q --no-deps --no-binary zlib-ng --dest "$work/downloads" -r /dev/stdin
  tar -xf "$work"/downloads/zlib_ng-*.tar.gz -C "$work" --strip-components=3 --wildcards '*/src/zlib_ng/zlib-ng'
  mv "$work" "$sources"
}

# install_library SOURCE CMAKE-ARGUMENT...: into $prefix. Prints nothing unless it fails.
install_library() {
  local log=$prefix/build.log
  if ! {
    cmake -G Ninja -S "$1" -B "$prefix/build" "${toolchain[@]}" "${@:2}" \
      "-DCMAKE_INSTALL_PREFIX=$prefix" -DCMAKE_INSTALL_LIBDIR=lib \
      -DCMAKE_C_FLAGS_RELEASE='-O2 -DNDEBUG' -DCMAKE_POSITION_INDEPENDENT_CODE=ON &&
      cmake --build "$prefix/build" --target install
  } &>"$log"; then
    tail -n 40 "$log" >&2
    return 1
  fi
  rm -r "$prefix/build" "$log"
}

# need_libraries BUILD-TYPE: after need_compiler and need_library_sources. Builds them again when
# the type or their recipe changes.
need_libraries() {
  local recipe name
  recipe="$1 $(cat "${BASH_SOURCE[0]}" "$root"/scripts/libraries/* | sha256sum)"
  [[ $(cat "$prefix/installed" 2>/dev/null) != "$recipe" ]] || return 0
  say "Building the tool's libraries into $prefix"
  rm -rf "$prefix"
  mkdir -p "$prefix"/{include,share/cmake,licenses}
  cp -r /usr/include/{CLI,nlohmann} "$prefix/include"
  cp -r /usr/share/cmake/{CLI11,nlohmann_json} "$prefix/share/cmake"
  install_library "$sources/zlib-ng" "-DCMAKE_BUILD_TYPE=$1" -DZLIB_COMPAT=ON \
    -D{BUILD_SHARED_LIBS,BUILD_TESTING,WITH_AVX512,WITH_GZFILEOP}=OFF
  install_library "$root/scripts/libraries" "-DCMAKE_BUILD_TYPE=$1" "-DSOURCES=$sources"

  for name in "${from_debian[@]}"; do
    cp "$sources/$name/debian/copyright" "$prefix/licenses/$name"
  done
  cp "$sources/zlib-ng/LICENSE.md" "$prefix/licenses/zlib-ng"
  cp /usr/share/doc/libcli11-dev/copyright "$prefix/licenses/CLI11"
  cp /usr/share/doc/nlohmann-json3-dev/copyright "$prefix/licenses/nlohmann-json"
  echo "$recipe" >"$prefix/installed"
}
