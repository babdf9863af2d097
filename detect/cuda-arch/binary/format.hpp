// Telling what a file is, by its first bytes and, where those fail, by its name.
#pragma once

#include "base/source.hpp"

namespace cuda_arch {

enum class Format { elf, pe, cubin, fatbin, ptx, static_archive, container };
enum class Packing { zip, tar, seven_zip, deb, gzip, xz, bzip2, zstd };

// As opposed to one compressed file.
inline bool is_archive(Packing packing) {
  return packing <= Packing::deb;
}

const char* name(Format format);

std::optional<Format> format_of(Text head);
std::optional<Packing> packing_of(Text head);

// What to call an archive that the tool cannot open, such as "an RPM package".
std::optional<Text> closed_archive(Text head);
// The same for one compressed file, which is often data: "an LZ4 file".
std::optional<Text> closed_compression(Text head);
// What to call compiled code in which it cannot find fatbins, such as "a 32-bit ELF file".
std::optional<Text> closed_binary(Text head);
// Whether a fatbin, or a call that registers one, is anywhere in it.
bool mentions_cuda(const Source& file);

// Such as libfoo.so.1 and foo.dll.
bool is_named_like_code(Text path);
// Of those, the shared libraries.
bool is_named_like_library(Text path);
// A library of the driver, for which a container runtime leaves an empty file in an image.
bool is_named_like_mount_point(Text path);
// Such as app.bat and app.jar, which may be a script before a zip file.
bool is_named_like_launcher(Text path);
// Has an extension, and is not named like code.
bool is_named_like_data(Text path);
// Such as a wheel, or the part of a package or image that holds the files.
bool is_named_like_package(Text path);
// Such as a.whl and a.tar.gz, but not a.json.gz.
bool is_named_like_archive(Text path);

// Neither like code nor like an archive, but with an extension.
bool is_named_like_plain_data(Text path);

} // namespace cuda_arch
