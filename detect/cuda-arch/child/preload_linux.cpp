#include <elf.h>

#include <array>

#include "base/source.hpp"
#include "child/places.hpp"
#include "child/preload.hpp"

namespace cuda_arch {
namespace {

struct Platform {
  Text names; // that the loader puts for ${PLATFORM}
  uint16_t machine;
  bool is_64_bit;
};

// A program for another CPU would print an error for ours, so it gets an empty library.
constexpr std::array<Platform, 4> kPlatforms{{{"x86_64 haswell xeon_phi", EM_X86_64, true},
                                              {"i586 i686", EM_386, false},
                                              {"aarch64", EM_AARCH64, true},
                                              {"v6l v7l v8l", EM_ARM, false}}};

template <typename Header, typename Segment, typename Entry, typename Symbol>
std::string empty_library(const Platform& platform) {
  struct Library {
    Header header;
    std::array<Segment, 3> segments;
    std::array<Entry, 3> dynamic;
    Symbol null; // serves as the table of strings too
  } file{};
  Header& header = file.header;
  std::copy_n(ELFMAG, SELFMAG, header.e_ident);
  header.e_ident[EI_CLASS] = platform.is_64_bit ? ELFCLASS64 : ELFCLASS32;
  header.e_ident[EI_DATA] = ELFDATA2LSB;
  header.e_version = header.e_ident[EI_VERSION] = EV_CURRENT;
  header.e_type = ET_DYN;
  header.e_machine = platform.machine;
  header.e_flags = platform.machine == EM_ARM ? EF_ARM_EABI_VER5 : 0;
  header.e_phoff = header.e_ehsize = sizeof header;
  header.e_phentsize = sizeof(Segment);
  header.e_phnum = 3;

  auto& [load, dynamic, stack] = file.segments;
  load.p_flags = dynamic.p_flags = stack.p_flags = PF_R | PF_W;
  load.p_type = PT_LOAD;
  load.p_filesz = load.p_memsz = sizeof file;
  load.p_align = 1 << 16; // the largest page
  dynamic.p_type = PT_DYNAMIC;
  dynamic.p_offset = dynamic.p_vaddr = offsetof(Library, dynamic);
  dynamic.p_filesz = dynamic.p_memsz = sizeof file.dynamic;
  stack.p_type = PT_GNU_STACK; // or the program's stack would become executable
  file.dynamic[0] = {DT_SYMTAB, {offsetof(Library, null)}};
  file.dynamic[1] = {DT_STRTAB, {offsetof(Library, null)}};
  return {reinterpret_cast<const char*>(&file), sizeof file};
}

} // namespace

Preloadable place_preloadable(const std::string& name, const std::string& link, Text library) {
  const auto own_machine = field<uint16_t>(library, offsetof(Elf64_Ehdr, e_machine));
  CarriedFiles files{{name, library}};
  // This one also serves where a script or a Makefile has expanded ${PLATFORM} to nothing.
  CarriedLinks links{{link, name}};
  std::map<std::string, std::string> empty;
  bool is_known = false;
  for (const Platform& platform : kPlatforms) {
    std::string file = name;
    is_known = is_known || platform.machine == own_machine;
    if (platform.machine != own_machine) {
      file = "empty-" + std::string(before(platform.names, " ")) + ".so";
      files[file] = empty[file] =
          platform.is_64_bit
              ? empty_library<Elf64_Ehdr, Elf64_Phdr, Elf64_Dyn, Elf64_Sym>(platform)
              : empty_library<Elf32_Ehdr, Elf32_Phdr, Elf32_Dyn, Elf32_Sym>(platform);
    }
    for (const Text each : words(platform.names))
      links[std::string(each) + "/" + link] = "../" + file;
  }
  const std::string folder = lasting_folder(files, links);
  return {folder + "/" + name, folder + (is_known ? "/${PLATFORM}/" : "/") + link};
}

} // namespace cuda_arch
