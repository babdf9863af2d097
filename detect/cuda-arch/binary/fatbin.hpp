// Fatbins: the same device code as several images, of which the driver takes one.
// NVIDIA does not document the format; this is what nvcc 12.0 to 13.5 writes.
#pragma once

#include "base/code.hpp"
#include "base/source.hpp"

namespace cuda_arch {

enum class Compression { none, lz4, zstd };

struct Image {
  Code code;
  Version version; // of PTX, its ISA; of Tile IR, its CUDA version; of SASS, that of the format
  Compression compression = Compression::none;
  uint64_t size = 0; // once decompressed
  Source payload;
  // nvcc -concat compresses several images as one payload:
  uint64_t shared_size = 0; // of them all, or 0 if it has its own
  uint64_t offset = 0;

  bool is_concatenated() const { return shared_size != 0; }
  // Its share of the file.
  uint64_t stored_size() const;
};

enum class Role {
  whole,  // loaded by itself
  piece,  // relocatable code of one source file
  linked, // what the device linker made of the pieces
  data,   // an array of bytes, which the program hands to the driver if it wants to
};

struct Fatbin {
  std::vector<Image> images;
  Role role = Role::whole;
  uint64_t address = 0; // in the loaded program
  std::string member;   // of a static archive
};

using Fatbins = std::vector<Fatbin>;

bool is_fatbin(Text head);

// Appends the run of fatbins in a section, reading only their headers.
void read_fatbins(Fatbins& fatbins, const Source& section, Role role, uint64_t address);

// Appends those that lie anywhere in a section of other data.
void find_fatbins(Fatbins& fatbins, const Source& section);

// Reads, from start to end, the headers that `read_fatbins` is likely to want. Only the end of an
// ELF file tells where they are, and going back in a compressed file means inflating it again.
void prefetch_fatbins(const Source& file);

// The offsets, in the section that registers fatbins with the runtime, of the pointers to those
// that the device linker made.
std::vector<uint64_t> linked_pointers(Text registrations);

void mark_linked(Fatbins& fatbins, std::vector<uint64_t> addresses);

} // namespace cuda_arch
