// As much of the ELF specification as the tool uses, under its names. Windows has no <elf.h>.
#pragma once

#include <array>
#include <cstdint>

namespace cuda_arch {

// NOLINTBEGIN(readability-identifier-naming)
struct Elf64_Ehdr {
  std::array<unsigned char, 16> e_ident;
  uint16_t e_type, e_machine;
  uint32_t e_version;
  uint64_t e_entry, e_phoff, e_shoff;
  uint32_t e_flags;
  uint16_t e_ehsize, e_phentsize, e_phnum, e_shentsize, e_shnum, e_shstrndx;
};

struct Elf64_Shdr {
  uint32_t sh_name, sh_type;
  uint64_t sh_flags, sh_addr, sh_offset, sh_size;
  uint32_t sh_link, sh_info;
  uint64_t sh_addralign, sh_entsize;
};

struct Elf64_Sym {
  uint32_t st_name;
  unsigned char st_info, st_other;
  uint16_t st_shndx;
  uint64_t st_value, st_size;

  int binding() const { return st_info >> 4; }
  int type() const { return st_info & 0xF; }
};

struct Elf64_Rela {
  uint64_t r_offset, r_info;
  int64_t r_addend;
};

struct Elf64_Dyn {
  int64_t d_tag;
  uint64_t d_val;
};

constexpr int EI_ABIVERSION = 8;
constexpr uint16_t ET_REL = 1, ET_CORE = 4;
constexpr uint16_t EM_X86_64 = 62, EM_AARCH64 = 183, EM_CUDA = 190;
constexpr uint16_t SHN_UNDEF = 0, SHN_XINDEX = 0xFFFF;
constexpr uint32_t SHT_PROGBITS = 1, SHT_STRTAB = 3, SHT_NOBITS = 8;
constexpr uint64_t SHF_ALLOC = 2, SHF_EXECINSTR = 4;
constexpr int STB_LOCAL = 0, STB_GLOBAL = 1;
constexpr int STT_OBJECT = 1, STT_FUNC = 2, STT_FILE = 4;
constexpr int64_t DT_NULL = 0, DT_NEEDED = 1, DT_SONAME = 14, DT_RPATH = 15, DT_RUNPATH = 29;
// NOLINTEND(readability-identifier-naming)

} // namespace cuda_arch
