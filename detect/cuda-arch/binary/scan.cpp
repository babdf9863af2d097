#include "binary/scan.hpp"

#include <array>

#include "base/limits.hpp"
#include "binary/archive.hpp"
#include "binary/elf.hpp"
#include "binary/host.hpp"
#include "binary/image.hpp"

namespace cuda_arch {
namespace {

constexpr Text kThinArchive = "!<thin>\n";

std::optional<Format> format_of(Text path, Text head) {
  if (Elf::is_readable(head))
    return is_cubin(head) ? Format::cubin : Format::elf;
  if (is_fatbin(head))
    return Format::fatbin;
  if (const std::optional<Packing> packing = packing_of(head))
    return packing == Packing::ar ? Format::static_archive : Format::container;
  if (starts_with(head, kThinArchive))
    return Format::static_archive;
  if (is_pe(head) || is_coff(head))
    return Format::pe;
  if (is_ptx(head) || ends_with(path, ".ptx")) // a long comment may fill the head
    return Format::ptx;
  return std::nullopt;
}

class Scanner {
public:
  explicit Scanner(const Visitor& to) : visitor(to) {}

  void read(const std::string& path, const Source& source, Format format, int depth) {
    if (format == Format::container)
      read_members(path, source, depth);
    else
      visitor.found({path, format, source, fatbins_of(source, format, depth)});
  }

private:
  const Visitor& visitor;
  uint64_t budget = limit::kUnpacked;

  Archive open(const Source& source, int depth) {
    if (depth >= limit::kNesting)
      throw Error("archives are nested deeper than the limit of " +
                  std::to_string(limit::kNesting));
    const std::optional<Packing> packing = packing_of(source.peek(0, 512));
    if (!packing)
      throw Error("a thin archive holds no code; name its objects instead");
    return {source, *packing, budget};
  }

  void read_members(const std::string& path, const Source& source, int depth) {
    for (Archive archive = open(source, depth); archive.next();) {
      const std::optional<Format> format = format_of(archive.name(), archive.head());
      if (!format)
        continue;
      const std::string member = archive.name().empty() ? path : path + "(" + archive.name() + ")";
      const Source data = archive.data();
      try {
        read(member, data, *format, depth + 1);
      } catch (const Error& error) {
        if (*format == Format::container) // a limit ends the whole file, or it would be no limit
          throw Error("in " + archive.name() + ": " + error.what());
        visitor.failed(member, error.what());
      }
    }
  }

  Fatbins archive_fatbins(const Source& source, int depth) {
    Fatbins all;
    for (Archive archive = open(source, depth); archive.next();) {
      const std::optional<Format> format = format_of(archive.name(), archive.head());
      if (!format)
        continue;
      try {
        for (Fatbin& fatbin : fatbins_of(archive.data(), *format, depth + 1)) {
          fatbin.member = archive.name();
          all.push_back(std::move(fatbin));
        }
      } catch (const Error& error) {
        throw Error("in " + archive.name() + ": " + error.what());
      }
    }
    return all;
  }

  Fatbins fatbins_of(const Source& source, Format format, int depth) {
    Fatbins fatbins;
    switch (format) {
    case Format::elf:
      return elf_fatbins(source);
    case Format::pe:
      return pe_fatbins(source);
    case Format::static_archive:
      return archive_fatbins(source, depth);
    case Format::fatbin:
      read_fatbins(fatbins, source, Role::whole, 0);
      break;
    case Format::cubin:
      fatbins.emplace_back().images = {cubin_image(source)};
      break;
    case Format::ptx:
      fatbins.emplace_back().images = {ptx_image(source)};
      break;
    case Format::container: // a Debian package is an ar file of tar files
      throw Error("an archive in an ar file is not read; unpack the outer one first");
    }
    return fatbins;
  }
};

} // namespace

const char* name(Format format) {
  constexpr std::array names{"elf", "pe", "cubin", "fatbin", "ptx", "archive", "container"};
  return names.at(static_cast<size_t>(format));
}

void scan(const std::string& path, const Source& source, bool named, const Visitor& visitor) {
  try {
    const std::string head = source.peek(0, 4096);
    if (const std::optional<Format> format = format_of(path, head))
      Scanner(visitor).read(path, source, *format, 0);
    else if (named && head.size() < 64)
      throw Error(head.empty() ? "the file is empty" : "truncated, or not a binary: too short");
    else if (named)
      throw Error(Elf::is_elf(head) ? "not a 64-bit little-endian ELF file"
                                    : "not a program, library, archive, fatbin, cubin or PTX file");
  } catch (const Error& error) {
    visitor.failed(path, error.what());
  }
}

} // namespace cuda_arch
