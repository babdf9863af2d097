#include "build/preload.hpp"

#include <elf.h>

#include <array>

#include "base/source.hpp"
#include "child/places.hpp"

namespace cuda_arch {

extern const Text kHookLibrary;

namespace {

// AddressSanitizer stops a program unless the loader's first library has "libasan.so" in its name,
// for fear of another malloc, which the hook does not have. Linked statically, it stops if a mapped
// file has such a name. So only a link is named so, and no one's ASAN_OPTIONS need be touched.
constexpr Text kHookLink = "cuda-arch-hook-before-libasan.so";

struct Platform {
  Text names; // that the loader puts for ${PLATFORM}
  uint16_t machine;
  bool is_64_bit;
};

// A program for another CPU would print an error for the hook, so it gets an empty library.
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

std::string place_hook() {
  const std::string link(kHookLink);
  const auto own_machine = field<uint16_t>(kHookLibrary, offsetof(Elf64_Ehdr, e_machine));
  CarriedFiles files{{"hook.so", kHookLibrary}};
  // This one also serves where a script or a Makefile has expanded ${PLATFORM} to nothing.
  CarriedLinks links{{link, "hook.so"}};
  std::map<std::string, std::string> empty;
  bool is_known = false;
  for (const Platform& platform : kPlatforms) {
    std::string file = "hook.so";
    is_known = is_known || platform.machine == own_machine;
    if (platform.machine != own_machine) {
      file = "empty-" + std::string(before(platform.names, " ")) + ".so";
      files[file] = empty[file] =
          platform.is_64_bit
              ? empty_library<Elf64_Ehdr, Elf64_Phdr, Elf64_Dyn, Elf64_Sym>(platform)
              : empty_library<Elf32_Ehdr, Elf32_Phdr, Elf32_Dyn, Elf32_Sym>(platform);
    }
    for (const Text name : words(platform.names))
      links[std::string(name) + "/" + link] = "../" + file;
  }
  return lasting_folder(files, links) + (is_known ? "/${PLATFORM}/" : "/") + link;
}

} // namespace

std::string with_hook(const std::string& preload) {
  const std::string others = without_hook(preload);
  return (others.empty() ? "" : others + ":") + place_hook();
}

std::string without_hook(const std::string& preload) {
  Strings others;
  const std::string entries = replace_all(preload, ":", " ");
  for (const Text entry : words(entries))
    if (!ends_with(entry, kHookLink))
      others.emplace_back(entry);
  return join(others, ":");
}

} // namespace cuda_arch
