#include "binary/device_code.hpp"

#include "base/limits.hpp"
#include "binary/archive/ar.hpp"
#include "binary/archive/input.hpp"
#include "binary/host.hpp"
#include "binary/image.hpp"

namespace cuda_arch {
namespace {

namespace fs = std::filesystem;

// Opens a file for each read, as an archive may have more members than a process has descriptors.
struct ClosedFile final : Source::Store {
  std::string path;

  void read(uint64_t offset, char* into, size_t size) override {
    Source::open(path).slice(offset, size, path).copy(0, into, size);
  }
};

Source thin_member(ArMember& member, const fs::path& folder) {
  const auto store = std::make_shared<ClosedFile>();
  store->path = (folder / member.name).string();
  std::error_code ignored;                // opening it will tell
  if (fs::is_other(store->path, ignored)) // to open a device can already set it going
    throw Error("not a regular file");
  Source file(store, Source::open(store->path).size());
  if (member.offset_in_other == 0)
    return file;
  const ArMember inner = Ar(file).at(member.offset_in_other);
  if (!inner.data)
    throw Error("the archive has changed since the thin one was made");
  member.name = inner.name;
  return *inner.data;
}

Fatbins fatbins_in_data(const Source& file, const std::vector<Source>& sections) {
  Fatbins fatbins;
  uint64_t total = 0;
  for (const Source& section : sections) {
    total += section.size();
    if (total > file.size())
      throw Error("corrupt: its sections overlap");
    find_fatbins(fatbins, section);
  }
  return fatbins;
}

// Damage is for whoever judges the code to report.
bool may_have_kernels(const Fatbin& fatbin) {
  try {
    const Contents inside = read_contents(fatbin);
    return !inside.kernels.empty() && !inside.device_runtime;
  } catch (const Error&) {
    return true;
  }
}

bool has_unknown_image(const Fatbin& fatbin) {
  return std::any_of(fatbin.images.begin(), fatbin.images.end(),
                     [](const Image& image) { return image.code.kind == Kind::other; });
}

class CodeReader {
public:
  DeviceCode code;

  explicit CodeReader(std::optional<fs::path> home) : folder(std::move(home)) {}

  void read(const Source& file, Format format, const std::string& member, int depth) {
    Fatbins fatbins;
    switch (format) {
    case Format::elf:
      fatbins = elf_fatbins(file);
      if (fatbins.empty() && is_gcc_bytecode_with_cuda(file))
        code.closed.push_back({member, "link-time bytecode; check what is linked from it"});
      if (has_empty_tile_fatbin(file, fatbins))
        code.closed.push_back({member, "nvcc dropped any Tile kernels; they need 8.0 or later"});
      break;
    case Format::pe:
      fatbins = pe_fatbins(file);
      break;
    case Format::fatbin:
      read_fatbins(fatbins, file, Role::whole, 0);
      break;
    case Format::cubin:
      fatbins.emplace_back().images = {cubin_image(file)};
      break;
    case Format::ptx:
      fatbins.emplace_back().images = {ptx_image(file)};
      break;
    case Format::static_archive:
      read_members(file, depth);
      break;
    case Format::container:
      code.packed.push_back({member, file});
      break;
    }
    if (format == Format::elf || format == Format::pe)
      hosts.push_back({file, format, member});
    add(std::move(fatbins), member);
  }

  // Libraries with kernels of their own keep spare ones as data, and searching those is slow.
  void read_data_if_no_kernels() {
    if (hosts.empty() || std::any_of(code.fatbins.begin(), code.fatbins.end(), may_have_kernels))
      return;
    for (const auto& [file, format, member] : hosts)
      add(fatbins_in_data(file,
                          format == Format::elf ? elf_data_sections(file) : pe_data_sections(file)),
          member);
  }

private:
  struct Host {
    Source file;
    Format format;
    std::string member;
  };

  std::optional<fs::path> folder;
  std::vector<Host> hosts;

  void add(Fatbins fatbins, const std::string& member) {
    if (std::any_of(fatbins.begin(), fatbins.end(), has_unknown_image))
      code.closed.push_back({member, "device code of a kind that this cuda-arch does not know"});
    for (Fatbin& fatbin : fatbins) {
      fatbin.member = member;
      code.fatbins.push_back(std::move(fatbin));
    }
  }

  void read_members(const Source& file, int depth) {
    if (depth >= limit::kNesting)
      throw Error("archives are nested deeper than the limit of " +
                  std::to_string(limit::kNesting));
    Ar archive(file);
    while (std::optional<ArMember> member = archive.next()) {
      if (!member->data && (!folder || depth > 0)) {
        code.closed.push_back({"", "a thin archive, whose objects are elsewhere"});
        return;
      }
      try {
        const Source data = member->data ? *member->data : thin_member(*member, *folder);
        read_member(data, member->name, depth + 1);
      } catch (const Error& error) {
        throw Error("in " + member->name + ": " + error.what());
      }
    }
  }

  void read_member(const Source& data, const std::string& name, int depth) {
    const std::string head = data.peek(0, Input::kHead);
    if (const std::optional<Format> format = format_of(head))
      read(data, *format, name, depth);
    else if (const std::optional<Text> archive = closed_archive(head))
      code.closed.push_back({name, std::string(*archive)});
    else if (const std::optional<Text> packed = closed_compression(head))
      code.closed.push_back({name, std::string(*packed)});
    else if (const std::optional<Text> binary = closed_binary(head); binary && mentions_cuda(data))
      code.closed.push_back({name, std::string(*binary)});
  }
};

} // namespace

DeviceCode read_device_code(const Source& file, Format format,
                            const std::optional<fs::path>& folder) {
  CodeReader reader(folder);
  reader.read(file, format, /*member=*/"", /*depth=*/0);
  reader.read_data_if_no_kernels();
  return std::move(reader.code);
}

} // namespace cuda_arch
