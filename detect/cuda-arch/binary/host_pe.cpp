#include "binary/host.hpp"

namespace cuda_arch {
namespace {

struct Layout {
  uint64_t section_table = 0;
  uint64_t section_count = 0;
  uint64_t string_table = 0;
  uint64_t image_base = 0;
  bool is_object = false;
};

// What MSVC writes under /bigobj. An import library's members start alike, with version 0.
bool is_big_object(Text head) {
  return starts_with(head, Text("\0\0\xFF\xFF\x02\0", 6));
}

Layout read_layout(const Source& file) {
  const std::string head = file.peek(0, 64);
  if (is_big_object(head)) {
    const uint64_t symbols = field<uint32_t>(head, 52);
    return {56, field<uint32_t>(head, 44), field<uint32_t>(head, 48) + symbols * 20, 0, true};
  }

  Layout layout;
  layout.is_object = !starts_with(head, "MZ");
  const uint64_t start = layout.is_object ? 0 : uint64_t{field<uint32_t>(head, 60)} + 4;
  if (!layout.is_object && file.read(start - 4, 4, "the PE header") != Text("PE\0\0", 4))
    throw Error("corrupt: the PE signature is missing");
  const std::string coff = file.read(start, 20, "the COFF header");
  const std::string optional = file.read(start + 20, field<uint16_t>(coff, 16), "the PE header");
  layout.section_table = start + coff.size() + optional.size();
  layout.section_count = field<uint16_t>(coff, 2);
  layout.string_table = field<uint32_t>(coff, 8) + uint64_t{field<uint32_t>(coff, 12)} * 18;
  if (starts_with(optional, "\x0B\x02")) // PE32+
    layout.image_base = field<uint64_t>(optional, 24);
  return layout;
}

// The first eight characters, which is all that a linked file keeps.
std::string section_name(const Source& file, const Layout& layout, Text header) {
  const Text name = string_at(header.substr(0, 8), 0);
  const std::optional<int> offset = to_number(after(name, "/"));
  return offset ? file.peek(layout.string_table + static_cast<uint64_t>(*offset), 8)
                : std::string(name);
}

} // namespace

bool is_pe(Text head) {
  // Any text may start with MZ; only in a program does a small offset follow.
  return starts_with(head, "MZ") && head.size() >= 64 && field<uint32_t>(head, 60) < 0x10000 &&
         field<uint32_t>(head, 60) >= 64;
}

bool is_coff(Text head) {
  const bool known_machine = starts_with(head, "\x64\x86") || starts_with(head, "\x64\xAA");
  return is_big_object(head) ||
         (known_machine && head.size() >= 20 && field<uint16_t>(head, 16) == 0);
}

Fatbins pe_fatbins(const Source& file) {
  constexpr uint64_t kHeader = 40;
  const Layout layout = read_layout(file);
  const std::string table =
      file.read(layout.section_table, layout.section_count * kHeader, "the section table");

  Fatbins fatbins;
  std::vector<uint64_t> linked;
  uint64_t total = 0;
  for (uint64_t at = 0; at < table.size(); at += kHeader) {
    const Text header = Text(table).substr(at, kHeader);
    const auto offset = field<uint32_t>(header, 20);
    if (offset == 0) // not stored in the file
      continue;
    const std::string name = section_name(file, layout, header);
    Source data = file.slice(offset, field<uint32_t>(header, 16), "section " + name);
    if (name != ".nv_fatb" && name != "__nv_rel" && name != ".nvFatBi")
      continue;
    total += data.size();
    if (total > file.size())
      throw Error("corrupt: its sections overlap");
    if (!layout.is_object) // the stored size is rounded up
      data = data.slice(0, std::min<uint64_t>(data.size(), field<uint32_t>(header, 8)), name);

    if (name == ".nvFatBi") {
      const std::string bytes = data.all();
      for (const uint64_t pointer : linked_pointers(bytes))
        linked.push_back(field<uint64_t>(bytes, pointer));
    } else {
      const uint64_t address = layout.image_base + field<uint32_t>(header, 12);
      read_fatbins(fatbins, data, name == "__nv_rel" ? Role::piece : Role::whole, address);
    }
  }
  mark_linked(fatbins, linked);
  return fatbins;
}

} // namespace cuda_arch
