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
    for (Fatbin& fatbin : fatbins) {
      fatbin.member = member;
      code.fatbins.push_back(std::move(fatbin));
    }
  }

private:
  std::optional<fs::path> folder;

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
    else if (const std::optional<Text> binary = closed_binary(head); binary && mentions_cuda(data))
      code.closed.push_back({name, std::string(*binary)});
  }
};

} // namespace

DeviceCode read_device_code(const Source& file, Format format,
                            const std::optional<fs::path>& folder) {
  CodeReader reader(folder);
  reader.read(file, format, "", 0);
  return std::move(reader.code);
}

} // namespace cuda_arch
