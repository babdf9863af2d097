#include "binary/fatbin.hpp"

#include <algorithm>

namespace cuda_arch {
namespace {

constexpr uint32_t kMagic = 0xBA55ED50;
constexpr uint64_t kFatbinHeader = 16;
constexpr uint64_t kImageHeader = 64;

Kind kind_of(uint16_t number) {
  switch (number) {
  case 1:
    return Kind::ptx;
  case 2:
    return Kind::sass;
  case 8:
    return Kind::lto;
  case 0x80:
    return Kind::tile;
  default:
    return Kind::other;
  }
}

constexpr uint64_t kLz4Flag = 0x2000;
constexpr uint64_t kZstdFlag = 0x8000;

// All but where its bytes are.
Image described_by(Text header) {
  constexpr uint64_t kSpecific = 0x100000;
  constexpr uint64_t kFamily = 0x200000;
  const auto capability = field<uint32_t>(header, 28);
  const auto flags = field<uint64_t>(header, 40);
  if (capability > 9999)
    throw Error("corrupt: an image's header makes no sense");

  Image image;
  image.code = {kind_of(field<uint16_t>(header, 0)), static_cast<int>(capability)};
  if (flags & (kSpecific | kFamily))
    image.code.variant = flags & kSpecific ? Variant::specific : Variant::family;
  image.version = {field<uint16_t>(header, 26), field<uint16_t>(header, 24)};
  if (image.code.kind == Kind::tile)
    image.version = {field<uint8_t>(header, 27), field<uint8_t>(header, 26)};
  image.size = field<uint64_t>(header, 8);
  return image;
}

// A header may go on with the name of its source and the compiler's options, each ended by NUL.
uint64_t size_by_fields(Text header) {
  const auto end_of_text = [&](uint64_t at) {
    return uint64_t{field<uint32_t>(header, at)} + field<uint32_t>(header, at + 4) + 1;
  };
  uint64_t size = std::max(kImageHeader, end_of_text(32));
  if (const auto options = field<uint32_t>(header, 20))
    size = std::max({size, uint64_t{options} + 8, end_of_text(options)});
  return size + -size % 8;
}

// The header of concatenated images goes on with a count, a size, and a header for each, in which
// its offset takes the place of the header's size. Nothing, if it is laid out in some other way.
std::vector<Image> concatenated_images(const Image& all, Text list) {
  std::vector<Image> images;
  uint64_t at = 8;
  for (; at + kImageHeader <= list.size(); at += size_by_fields(list.substr(at))) {
    const Text header = list.substr(at);
    Image& image = images.emplace_back(described_by(header));
    image.compression = all.compression;
    image.payload = all.payload;
    image.shared_size = all.size;
    image.offset = field<uint32_t>(header, 4);
    if (image.offset >= all.size || image.size > all.size - image.offset)
      return {};
  }
  if (at != list.size() || images.size() != field<uint32_t>(list, 0))
    return {};
  return images;
}

// Reads the entry at `offset`, and moves past it.
void read_entry(std::vector<Image>& images, const Source& entries, uint64_t& offset) {
  constexpr uint16_t kConcatenated = 0x100;
  const std::string header = entries.read(offset, kImageHeader, "an image's header");
  const auto header_size = field<uint32_t>(header, 4);
  const auto flags = field<uint64_t>(header, 40);
  if (header_size < kImageHeader)
    throw Error("corrupt: an image's header makes no sense");

  Image image = described_by(header);
  image.payload = entries.slice(offset + header_size, image.size, "an image");
  const uint64_t next = offset + header_size + image.size;
  if (flags & (kLz4Flag | kZstdFlag)) {
    image.compression = flags & kLz4Flag ? Compression::lz4 : Compression::zstd;
    image.payload = image.payload.slice(0, field<uint32_t>(header, 16), "a compressed image");
    image.size = field<uint64_t>(header, 56);
  }
  std::vector<Image> inner;
  if (field<uint16_t>(header, 0) == kConcatenated)
    inner = concatenated_images(
        image, entries.read(offset + kImageHeader, header_size - kImageHeader, "a header"));
  if (inner.empty())
    images.push_back(std::move(image));
  images.insert(images.end(), inner.begin(), inner.end());
  offset = next;
}

// Linkers fill the gaps between fatbins with zeros.
uint64_t skip_padding(const Source& section, uint64_t offset) {
  for (uint64_t size = 64; offset < section.size(); size = std::min<uint64_t>(2 * size, 65536)) {
    const std::string block = section.peek(offset, size);
    const size_t zeros = block.find_first_not_of('\0');
    if (zeros != std::string::npos)
      return offset + zeros;
    offset = section.skip_hole(offset + block.size());
  }
  return offset;
}

// Reads the fatbin or the padding at `offset`, and moves past it.
void read_next(Fatbins& fatbins, const Source& section, uint64_t& offset) {
  const std::string header = section.peek(offset, kFatbinHeader);
  if (header[0] == '\0') {
    offset = skip_padding(section, offset);
    return;
  }
  if (!is_fatbin(header) || field<uint16_t>(header, 6) < kFatbinHeader)
    throw Error("corrupt: no fatbin at byte " + std::to_string(offset) + " of the device code");
  const uint64_t start = offset + field<uint16_t>(header, 6);
  const Source entries = section.slice(start, field<uint64_t>(header, 8), "a fatbin");

  Fatbin& fatbin = fatbins.emplace_back();
  fatbin.address = offset;
  for (uint64_t next = 0; next < entries.size();)
    read_entry(fatbin.images, entries, next);
  offset = start + entries.size();
}

// The offset of the first aligned fatbin's magic number from `offset` on, or the size.
uint64_t find_fatbin(const Source& file, uint64_t offset) {
  constexpr size_t kAlignment = 8;
  std::vector<uint64_t> block(8192);
  const auto starts_fatbin = [](uint64_t word) { return static_cast<uint32_t>(word) == kMagic; };
  for (offset += -offset % kAlignment; offset + kAlignment <= file.size();) {
    char* const bytes = reinterpret_cast<char*>(block.data());
    block.resize(file.copy(offset, bytes, block.size() * kAlignment) / kAlignment);
    const auto found = std::find_if(block.begin(), block.end(), starts_fatbin);
    offset += static_cast<uint64_t>(found - block.begin()) * kAlignment;
    if (found != block.end())
      return offset;
  }
  return file.size();
}

// Reads the fatbin whose magic number is at `offset`, and returns where to search on. What only
// looks like one is passed over as far as it did, so that no byte is read many times.
uint64_t try_fatbin(Fatbins& fatbins, const Source& section, uint64_t offset) {
  const uint64_t start = offset + kFatbinHeader;
  uint64_t next = 0;
  try {
    const auto size = field<uint64_t>(section.peek(offset, kFatbinHeader), 8);
    const Source entries = section.slice(start, size, "a fatbin");
    Fatbin fatbin{{}, Role::data, 0, ""};
    while (next < size)
      read_entry(fatbin.images, entries, next);
    if (!fatbin.images.empty())
      fatbins.push_back(std::move(fatbin));
  } catch (const Error&) {
    return next ? start + next : offset + 1;
  }
  return start + next;
}

} // namespace

uint64_t Image::stored_size() const {
  if (!is_concatenated())
    return payload.size();
  const double share = static_cast<double>(size) / static_cast<double>(shared_size);
  return static_cast<uint64_t>(share * static_cast<double>(payload.size()));
}

bool is_fatbin(Text head) {
  return head.size() >= 4 && field<uint32_t>(head, 0) == kMagic;
}

void read_fatbins(Fatbins& fatbins, const Source& section, Role role, uint64_t address) {
  const size_t first = fatbins.size();
  for (uint64_t offset = 0; offset < section.size();)
    read_next(fatbins, section, offset);
  for (size_t i = first; i < fatbins.size(); ++i) {
    fatbins[i].role = role;
    fatbins[i].address += address;
  }
}

void find_fatbins(Fatbins& fatbins, const Source& section) {
  // The magic number, version 1 and the header's size. Text is full of the first byte, a P.
  constexpr Text kStart("\x50\xED\x55\xBA\x01\0\x10\0", 8);
  std::string block(std::min<uint64_t>(section.size(), 1 << 16), '\0');
  for (uint64_t base = 0; base + kFatbinHeader <= section.size();) {
    const Text bytes(block.data(), section.copy(base, block.data(), block.size()));
    uint64_t next = base;
    for (size_t at = 0; (at = bytes.find(kStart.substr(1), at + 1)) != Text::npos;)
      if (bytes[at - 1] == kStart[0] && base + at > next)
        next = try_fatbin(fatbins, section, base + at - 1);
    base = section.skip_hole(std::max(next, base + bytes.size() - (kStart.size() - 1)));
  }
}

void prefetch_fatbins(const Source& file) {
  // Host code holds the magic number too, but not often.
  constexpr int kFalseStarts = 256;
  uint64_t offset = 0;
  for (int tries = 0; tries < kFalseStarts && offset < file.size(); ++tries) {
    offset = find_fatbin(file, offset);
    try {
      for (Fatbins ignored; offset < file.size(); ignored.clear())
        read_next(ignored, file, offset);
    } catch (const Error&) {
      ++offset;
    }
  }
}

// See __fatBinC_Wrapper_t in the toolkit's fatbinary_section.h.
std::vector<uint64_t> linked_pointers(Text registrations) {
  constexpr uint64_t kMagicAndLinkVersion = 0x2'466243B1;
  std::vector<uint64_t> offsets;
  for (uint64_t offset = 0; offset + 16 <= registrations.size(); offset += 8)
    if (field<uint64_t>(registrations, offset) == kMagicAndLinkVersion)
      offsets.push_back(offset + 8);
  return offsets;
}

void mark_linked(Fatbins& fatbins, std::vector<uint64_t> addresses) {
  std::sort(addresses.begin(), addresses.end());
  for (Fatbin& fatbin : fatbins)
    if (fatbin.role == Role::whole &&
        std::binary_search(addresses.begin(), addresses.end(), fatbin.address))
      fatbin.role = Role::linked;
}

} // namespace cuda_arch
