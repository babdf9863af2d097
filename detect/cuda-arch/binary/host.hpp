// Finding the fatbins in programs, libraries and objects.
#pragma once

#include <map>

#include "binary/fatbin.hpp"

namespace cuda_arch {

Fatbins elf_fatbins(const Source& file);
// The sections in which a program may keep fatbins as arrays.
std::vector<Source> elf_data_sections(const Source& file);

// Whether nvcc registered a fatbin for Tile kernels and left it empty, as it does for 7.5.
bool has_empty_tile_fatbin(const Source& file, const Fatbins& fatbins);

// Whether it is CUDA code that GCC left as link-time bytecode, which hides its fatbins.
bool is_gcc_bytecode_with_cuda(const Source& file);

// The stem of the source file of each fatbin, by address, as far as the symbol table tells.
std::map<uint64_t, std::string> elf_origins(const Source& file);

bool is_pe(Text head);
bool is_coff(Text head);
// For both: a PE file is a COFF file behind a DOS header.
Fatbins pe_fatbins(const Source& file);
std::vector<Source> pe_data_sections(const Source& file);
// No bytes if there is none of that name.
Source pe_section(const Source& file, Text name);

struct Import {
  std::string name;
  bool delayed = false; // until a function of it is called
};

// What a 64-bit program or DLL asks of the loader. Any other file asks nothing.
struct Imports {
  uint16_t machine = 0;
  std::vector<Import> dlls;
};

Imports pe_imports(const Source& file);

} // namespace cuda_arch
