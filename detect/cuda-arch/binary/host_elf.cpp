#include <algorithm>
#include <set>

#include "binary/elf.hpp"
#include "binary/host.hpp"

namespace cuda_arch {
namespace {

constexpr Text kTileRegistrations = ".nvFatBinSegmentAlt";

void find_linked(const Elf& elf, const Elf::Section& registrations, Fatbins& fatbins) {
  const std::string bytes = elf.data(registrations).all();
  const std::vector<uint64_t> pointers = linked_pointers(bytes);
  if (elf.header.e_type == ET_REL) {
    // Nothing has an address yet, but the device linker's object holds only its one fatbin.
    if (!pointers.empty() && fatbins.size() == 1)
      mark_linked(fatbins, {fatbins.front().address});
    return;
  }

  std::vector<uint64_t> addresses;
  std::set<uint64_t> left_to_loader;
  for (const uint64_t offset : pointers) {
    if (const auto address = field<uint64_t>(bytes, offset))
      addresses.push_back(address);
    else
      left_to_loader.insert(registrations.header.sh_addr + offset);
  }
  const Elf::Section* relocations = elf.find(".rela.dyn");
  if (relocations && !left_to_loader.empty())
    for (const Elf64_Rela& relocation : elf.entries<Elf64_Rela>(*relocations))
      if (left_to_loader.count(relocation.r_offset))
        addresses.push_back(static_cast<uint64_t>(relocation.r_addend));
  mark_linked(fatbins, addresses);
}

} // namespace

Fatbins elf_fatbins(const Source& file) {
  const Elf elf(file);
  Fatbins fatbins;
  uint64_t total = 0;
  for (const Elf::Section& section : elf.sections) {
    const bool relocatable = section.name == "__nv_relfatbin";
    if (!relocatable && section.name != ".nv_fatbin")
      continue;
    const Source data = elf.data(section);
    total += data.size();
    if (total > file.size())
      throw Error("corrupt: its sections overlap");
    read_fatbins(fatbins, data, relocatable ? Role::piece : Role::whole, section.header.sh_addr);
  }
  const Elf::Section* registrations = elf.find(".nvFatBinSegment");
  if (registrations &&
      (elf.header.e_type == ET_REL || elf.find("__nv_relfatbin") || elf.find(kTileRegistrations)))
    find_linked(elf, *registrations, fatbins);
  return fatbins;
}

std::vector<Source> elf_data_sections(const Source& file) {
  const Elf elf(file);
  std::vector<Source> sections;
  for (const Elf::Section& section : elf.sections)
    if (section.header.sh_type == SHT_PROGBITS &&
        (section.header.sh_flags & (SHF_ALLOC | SHF_EXECINSTR)) == SHF_ALLOC &&
        !is_one_of(section.name,
                   {".nv_fatbin", "__nv_relfatbin", ".eh_frame", ".gcc_except_table"}))
      sections.push_back(elf.data(section));
  return sections;
}

bool has_empty_tile_fatbin(const Source& file, const Fatbins& fatbins) {
  const auto is_empty = [](const Fatbin& fatbin) {
    return fatbin.images.empty() && fatbin.role == Role::whole;
  };
  return std::any_of(fatbins.begin(), fatbins.end(), is_empty) &&
         Elf(file).find(kTileRegistrations);
}

bool is_gcc_bytecode_with_cuda(const Source& file) {
  if (field<uint16_t>(file.peek(0, 20), 16) != ET_REL)
    return false;
  const Elf elf(file);
  const auto symbols = std::find_if(elf.sections.begin(), elf.sections.end(), [](const auto& each) {
    return starts_with(each.name, ".gnu.lto_.symtab");
  });
  return symbols != elf.sections.end() &&
         contains(elf.data(*symbols).all(), "__cudaRegisterFunction");
}

std::map<uint64_t, std::string> elf_origins(const Source& file) {
  std::map<uint64_t, std::string> origins;
  std::string current;
  Elf(file).each_symbol([&](Text name, const Elf64_Sym& symbol) {
    if (symbol.type() == STT_FILE) {
      // nvcc hands stale.cu to the host compiler as tmpxft_0000abcd_00000000-6_stale.cudafe1.cpp.
      const Text stem = starts_with(name, "tmpxft_") ? after(after(name, "-"), "_") : name;
      current = before(before(stem, ".cudafe1."), ".compute_");
    } else if (name == "fatbinData" && symbol.binding() == STB_LOCAL) {
      origins[symbol.st_value] = current;
    }
  });
  return origins;
}

} // namespace cuda_arch
