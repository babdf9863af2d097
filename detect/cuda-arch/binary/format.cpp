#include "binary/format.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "base/glob.hpp"
#include "binary/archive/ar.hpp"
#include "binary/elf.hpp"
#include "binary/host.hpp"
#include "binary/image.hpp"

namespace cuda_arch {
namespace {

using namespace std::string_view_literals;

template <typename Meaning>
struct Magic {
  Text bytes;
  Meaning meaning;
};

template <typename Meaning>
std::optional<Meaning> meaning_of(Text head, std::initializer_list<Magic<Meaning>> table) {
  for (const Magic<Meaning>& magic : table)
    if (starts_with(head, magic.bytes))
      return magic.meaning;
  return std::nullopt;
}

// The oldest layout has no magic number, only the sum of its header's bytes.
bool is_tar(Text head) {
  constexpr size_t kSum = 148;
  if (head.size() > 257 && starts_with(head.substr(257), "ustar"))
    return true;
  if (head.size() < 512)
    return false;
  const Text digits = trim(head.substr(kSum, 8), " \0"sv);
  unsigned stated = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), stated, 8);
  unsigned sum = 0;
  for (size_t i = 0; stated != 0 && i < 512; ++i)
    sum += i >= kSum && i < kSum + 8 ? ' ' : static_cast<unsigned char>(head[i]);
  return stated != 0 && sum == stated && head[99] == '\0';
}

std::string lower_name(Text path) {
  return lower(path.substr(path.find_last_of("/\\") + 1));
}

bool ends_with_any(Text name, std::initializer_list<Text> ends) {
  return std::any_of(ends.begin(), ends.end(), [&](Text end) { return ends_with(name, end); });
}

} // namespace

const char* name(Format format) {
  constexpr std::array names{"elf", "pe", "cubin", "fatbin", "ptx", "archive", "container"};
  return names.at(static_cast<size_t>(format));
}

std::optional<Format> format_of(Text head) {
  if (Elf::is_readable(head))
    return is_cubin(head) ? Format::cubin : Format::elf;
  if (is_fatbin(head))
    return Format::fatbin;
  if (packing_of(head))
    return Format::container;
  if (is_ar(head))
    return Format::static_archive;
  if (is_pe(head) || is_coff(head))
    return Format::pe;
  if (is_ptx(head))
    return Format::ptx;
  return std::nullopt;
}

std::optional<Packing> packing_of(Text head) {
  if (starts_with(head, "BZh") && head.size() >= 10)
    if (head.substr(4, 6) == "1AY&SY" || head.substr(4, 6) == "\x17rE8P\x90") // a block, or the end
      return Packing::bzip2;
  const std::optional<Packing> packing =
      meaning_of<Packing>(head, {{"PK\x03\x04", Packing::zip},
                                 {"PK\x05\x06", Packing::zip},
                                 {"7z\xBC\xAF\x27\x1C", Packing::seven_zip},
                                 {"!<arch>\ndebian-binary", Packing::deb},
                                 {"\x1F\x8B\x08", Packing::gzip},
                                 {"\xFD\x37zXZ", Packing::xz},
                                 {"\x28\xB5\x2F\xFD", Packing::zstd},
                                 {"\x50\x2A\x4D\x18", Packing::zstd}}); // as pzstd starts it
  return packing || is_ar(head) || !is_tar(head) ? packing : Packing::tar;
}

std::optional<Text> closed_archive(Text head) {
  for (const Text maker : {"generated using Makeself", "Created by constructor"})
    if (starts_with(head, "#!") && contains(head.substr(0, 512), maker))
      return "a self-extracting installer";
  if (starts_with(head, "#!") && contains(head.substr(0, 128), " run-singularity\n"))
    return "an Apptainer image";
  if (Elf::is_elf(head) && head.size() > 11 && head.substr(8, 2) == "AI")
    return "an AppImage";
  return meaning_of<Text>(head, {{"\xED\xAB\xEE\xDB", "an RPM package"},
                                 {"Rar!\x1A\x07", "a RAR archive"},
                                 {"MSCF\0\0\0\0"sv, "a cabinet file"},
                                 {"hsqs", "a SquashFS image"},
                                 {"07070100", "a cpio archive"},
                                 {"07070200", "a cpio archive"},
                                 {"07070700", "a cpio archive"},
                                 {"PK\x07\x08PK", "a split zip file"}});
}

std::optional<Text> closed_compression(Text head) {
  return meaning_of<Text>(head, {{"\x04\x22\x4D\x18", "an LZ4 file"},
                                 {"LZIP\x01", "an lzip file"},
                                 {"\x89LZO\0"sv, "an lzop file"},
                                 {"\x5D\0\0\x80\0"sv, "an LZMA file"},
                                 {"\x1F\x9D\x90", "a .Z file"}});
}

std::optional<Text> closed_binary(Text head) {
  if (Elf::is_readable(head))
    return std::nullopt;
  return meaning_of<Text>(head, {{"\177ELF\x01", "a 32-bit ELF file"},
                                 {"\177ELF\x02\x02", "a big-endian ELF file"},
                                 {"\xCF\xFA\xED\xFE", "a Mach-O file"},
                                 {"BC\xC0\xDE", "link-time bytecode"},
                                 {"\0\0\xFF\xFF\x01\0"sv, "link-time bytecode"}}); // MSVC's /GL
}

bool mentions_cuda(const Source& file) {
  constexpr uint64_t kStep = 1 << 20;
  constexpr uint64_t kOverlap = 32;
  for (uint64_t at = 0; at < file.size(); at = file.skip_hole(at + kStep)) {
    const std::string block = file.peek(at, kStep + kOverlap);
    if (contains(block, "\x50\xED\x55\xBA\x01\0"sv) || contains(block, "__cudaRegister"))
      return true;
  }
  return false;
}

bool is_named_like_code(Text path) {
  std::string name = lower_name(path);
  if (ends_with_any(name, {".gz", ".xz", ".bz2", ".zst", ".lz", ".lz4", ".lzma"}))
    name.erase(name.rfind('.'));
  return is_named_like_library(name) ||
         ends_with_any(name, {".a", ".o", ".exe", ".lib", ".obj", ".cubin", ".fatbin"});
}

bool is_named_like_library(Text path) {
  const std::string name = lower_name(path);
  return !dotted_numbers(after(name, ".so.")).empty() ||
         ends_with_any(name, {".so", ".dll", ".pyd"});
}

bool is_named_like_mount_point(Text path) {
  return matches_any({"libcuda.so*", "libcudadebugger.so*", "libnvcuvid.so*", "libnvoptix.so*",
                      "*nvidia*", "libdxcore.so"},
                     lower_name(path));
}

bool is_named_like_launcher(Text path) {
  return ends_with_any(lower_name(path), {".bat", ".cmd", ".jar", ".pyz", ".pex"});
}

bool is_named_like_data(Text path) {
  return contains(lower_name(path), ".") && !is_named_like_code(path);
}

bool is_named_like_package(Text path) {
  const std::string name = lower_name(path);
  return ends_with_any(name, {".whl", ".conda", ".deb", ".nupkg"}) || name == "layer.tar" ||
         (starts_with(name, "pkg-") && contains(name, ".tar")) || contains(path, "blobs/sha256/");
}

bool is_named_like_archive(Text path) {
  return ends_with_any(lower_name(path),
                       {".whl",      ".conda",  ".deb",     ".nupkg",   ".rpm",
                        ".zip",      ".7z",     ".tar",     ".tgz",     ".txz",
                        ".tbz2",     ".tar.gz", ".tar.xz",  ".tar.bz2", ".tar.zst",
                        ".tar.lzma", ".tar.lz", ".tar.lz4", ".tar.lzo", ".tar.z"});
}

bool is_named_like_plain_data(Text path) {
  return is_named_like_data(path) && !is_named_like_archive(path);
}

} // namespace cuda_arch
