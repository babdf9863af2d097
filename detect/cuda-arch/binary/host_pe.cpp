#include "binary/host.hpp"

namespace cuda_arch {
namespace {

struct PeLayout {
  uint64_t section_table = 0;
  uint64_t section_count = 0;
  uint64_t string_table = 0;
  uint64_t image_base = 0;
  bool is_object = false;
  uint16_t machine = 0;
  std::string directories; // the address and size of each of the loader's tables
};

constexpr uint64_t kSectionHeader = 40;

// What MSVC writes under /bigobj. An import library's members start alike, with version 0.
bool is_big_object(Text head) {
  return starts_with(head, Text("\0\0\xFF\xFF\x02\0", 6));
}

PeLayout read_layout(const Source& file) {
  const std::string head = file.peek(0, 64);
  if (is_big_object(head)) {
    const uint64_t symbols = field<uint32_t>(head, 52);
    return {56, field<uint32_t>(head, 44), field<uint32_t>(head, 48) + symbols * 20, 0, true, 0,
            ""};
  }

  PeLayout layout;
  layout.is_object = !starts_with(head, "MZ");
  const uint64_t start = layout.is_object ? 0 : uint64_t{field<uint32_t>(head, 60)} + 4;
  if (!layout.is_object && file.read(start - 4, 4, "the PE header") != Text("PE\0\0", 4))
    throw Error("corrupt: the PE signature is missing");
  const std::string coff = file.read(start, 20, "the COFF header");
  const std::string optional = file.read(start + 20, field<uint16_t>(coff, 16), "the PE header");
  layout.section_table = start + coff.size() + optional.size();
  layout.section_count = field<uint16_t>(coff, 2);
  layout.string_table = field<uint32_t>(coff, 8) + uint64_t{field<uint32_t>(coff, 12)} * 18;
  layout.machine = field<uint16_t>(coff, 0);
  if (starts_with(optional, "\x0B\x02")) { // PE32+
    layout.image_base = field<uint64_t>(optional, 24);
    layout.directories = optional.substr(std::min<size_t>(112, optional.size()));
  }
  return layout;
}

std::string section_table(const Source& file, const PeLayout& layout) {
  return file.read(layout.section_table, layout.section_count * kSectionHeader,
                   "the section table");
}

// The stored bytes from an address in the loaded file to the end of its section.
Source at_address(const Source& file, Text sections, uint32_t address) {
  for (; !sections.empty(); sections.remove_prefix(kSectionHeader)) {
    const uint32_t into = address - field<uint32_t>(sections, 12);
    const auto size = field<uint32_t>(sections, 16);
    if (into < size)
      return file.slice(uint64_t{field<uint32_t>(sections, 20)} + into, size - into, "a section");
  }
  throw Error("corrupt: an address lies outside its sections");
}

// The first eight characters, which is all that a linked file keeps.
std::string section_name(const Source& file, const PeLayout& layout, Text header) {
  const Text name = string_at(header.substr(0, 8), 0);
  const std::optional<int> offset = to_number(after(name, "/"));
  return offset ? file.peek(layout.string_table + static_cast<uint64_t>(*offset), 8)
                : std::string(name);
}

struct PeSection {
  std::string name;
  Source data;
  uint64_t address = 0;
  uint32_t flags = 0;

  bool is_nvccs() const { return is_one_of(name, {".nv_fatb", "__nv_rel", ".nvFatBi"}); }
};

// Those that are stored in the file.
std::vector<PeSection> pe_sections(const Source& file) {
  const PeLayout layout = read_layout(file);
  const std::string table = section_table(file, layout);
  std::vector<PeSection> sections;
  for (uint64_t at = 0; at < table.size(); at += kSectionHeader) {
    const Text header = Text(table).substr(at, kSectionHeader);
    const auto offset = field<uint32_t>(header, 20);
    if (offset == 0)
      continue;
    const std::string name = section_name(file, layout, header);
    Source data = file.slice(offset, field<uint32_t>(header, 16), "section " + name);
    if (!layout.is_object) // the stored size is rounded up
      data = data.slice(0, std::min<uint64_t>(data.size(), field<uint32_t>(header, 8)), name);
    sections.push_back(
        {name, data, layout.image_base + field<uint32_t>(header, 12), field<uint32_t>(header, 36)});
  }
  return sections;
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
  Fatbins fatbins;
  std::vector<uint64_t> linked;
  uint64_t total = 0;
  for (const PeSection& section : pe_sections(file)) {
    if (!section.is_nvccs())
      continue;
    total += section.data.size();
    if (total > file.size())
      throw Error("corrupt: its sections overlap");
    if (section.name == ".nvFatBi") {
      const std::string bytes = section.data.all();
      for (const uint64_t pointer : linked_pointers(bytes))
        linked.push_back(field<uint64_t>(bytes, pointer));
    } else {
      const Role role = section.name == "__nv_rel" ? Role::piece : Role::whole;
      read_fatbins(fatbins, section.data, role, section.address);
    }
  }
  mark_linked(fatbins, linked);
  return fatbins;
}

std::vector<Source> pe_data_sections(const Source& file) {
  constexpr uint32_t kInitialised = 0x40;
  constexpr uint32_t kDiscardable = 0x02000000; // such as debug information
  std::vector<Source> sections;
  for (const PeSection& section : pe_sections(file))
    if ((section.flags & (kInitialised | kDiscardable)) == kInitialised && !section.is_nvccs())
      sections.push_back(section.data);
  return sections;
}

Source pe_section(const Source& file, Text name) {
  for (const PeSection& section : pe_sections(file))
    if (section.name == name)
      return section.data;
  return {};
}

Imports pe_imports(const Source& file) {
  struct Table {
    uint64_t directory; // where its address is, among the directories
    uint64_t entry;     // the size of each
    uint64_t name;      // where the address of the DLL's name is, in an entry
    bool delayed;
  };
  constexpr uint64_t kMostEntries = 4096;
  if (!is_pe(file.peek(0, 64)))
    return {};
  const PeLayout layout = read_layout(file);
  const std::string sections = section_table(file, layout);
  Imports imports{layout.machine, {}};
  for (const Table& table : {Table{8, 20, 12, false}, Table{104, 32, 4, true}}) {
    if (layout.directories.size() < table.directory + 4)
      continue;
    const auto address = field<uint32_t>(layout.directories, table.directory);
    const std::string entries =
        address ? at_address(file, sections, address).peek(0, kMostEntries * table.entry) : "";
    for (uint64_t at = 0; at + table.entry <= entries.size(); at += table.entry) {
      const auto name = field<uint32_t>(entries, at + table.name);
      if (name == 0)
        break;
      const std::string text = at_address(file, sections, name).peek(0, 256);
      imports.dlls.push_back({std::string(string_at(text, 0)), table.delayed});
    }
  }
  return imports;
}

} // namespace cuda_arch
