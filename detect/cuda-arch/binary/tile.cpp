// Tile IR bytecode, as far as the name of its first function. NVIDIA's Tile IR specification has
// the layout, under "Binary Format".
#include <map>

#include "binary/image.hpp"

namespace cuda_arch {
namespace {

constexpr Text kTileMagic("\x7FTileIR\0", 8);

// Reads a number of seven bits a byte, and moves past it.
uint64_t read_varint(Text bytes, uint64_t& offset) {
  uint64_t value = 0;
  for (unsigned shift = 0; shift < 35; shift += 7) {
    const auto byte = field<uint8_t>(bytes, offset++);
    value |= uint64_t{byte & 0x7FU} << shift;
    if (byte < 0x80)
      return value;
  }
  throw Error("corrupt: a number in its Tile IR is too large");
}

Text tile_bytes(Text bytes, uint64_t start, uint64_t end) {
  if (start > end || end > bytes.size())
    throw Error("truncated or corrupt: its Tile IR runs past the end");
  return bytes.substr(start, end - start);
}

std::map<unsigned, Text> tile_sections(Text bytes) {
  constexpr unsigned kAligned = 0x80;
  std::map<unsigned, Text> sections;
  uint64_t offset = kTileMagic.size() + 4; // the version
  while (const unsigned id = field<uint8_t>(bytes, offset++)) {
    const uint64_t size = read_varint(bytes, offset);
    const uint64_t alignment =
        id & kAligned ? std::max<uint64_t>(read_varint(bytes, offset), 1) : 1;
    offset += (alignment - offset % alignment) % alignment;
    sections[id & ~kAligned] = tile_bytes(bytes, offset, offset + size);
    offset += size;
  }
  return sections;
}

// The table has a count, the start of each string, and then their text.
Text tile_string(Text table, uint64_t index) {
  uint64_t starts = 0;
  const uint64_t count = read_varint(table, starts);
  starts += -starts % 4;
  const uint64_t text = starts + 4 * count;
  const auto start = [&](uint64_t i) {
    return i < count ? text + field<uint32_t>(table, starts + 4 * i) : table.size();
  };
  return tile_bytes(table, start(index), start(index + 1));
}

} // namespace

Contents tile_contents(Text bytes) {
  constexpr unsigned kStrings = 1;
  constexpr unsigned kFunctions = 2;
  if (!starts_with(bytes, kTileMagic))
    throw Error("corrupt: an image is not Tile IR");
  std::map<unsigned, Text> sections = tile_sections(bytes);
  const Text functions = sections[kFunctions];
  Contents contents;
  uint64_t offset = 0;
  if (!functions.empty() && read_varint(functions, offset) > 0)
    contents.add_kernel(tile_string(sections[kStrings], read_varint(functions, offset)));
  return contents;
}

} // namespace cuda_arch
