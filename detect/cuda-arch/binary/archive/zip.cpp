// The layout is that of PKWARE's APPNOTE.TXT, section 4.
#include "binary/archive/zip.hpp"

#include <algorithm>

#include "binary/archive/inflate.hpp"
#include "binary/archive/sequence.hpp"

namespace cuda_arch {
namespace {

constexpr Text kEntry = "PK\x01\x02";
constexpr Text kMember = "PK\x03\x04";
constexpr Text kEnd = "PK\x05\x06";
constexpr Text kEnd64 = "PK\x06\x06";
constexpr Text kEnd64Locator = "PK\x06\x07";

struct MemberList {
  Source bytes;
  uint64_t prefix = 0; // what precedes the zip file, as far as its offsets leave that out
};

// The list that the end record at `at` points to, unless the record is only part of some data.
std::optional<MemberList> list_of(const Source& file, uint64_t at) {
  constexpr uint64_t kLocator = 20;
  constexpr uint64_t kEnd64Size = 56;
  const std::string end = file.peek(at, 22);
  if (end.size() < 22)
    return std::nullopt;
  uint64_t size = field<uint32_t>(end, 12);
  uint64_t offset = field<uint32_t>(end, 16);
  const std::string locator = at < kLocator + kEnd64Size ? "" : file.peek(at - kLocator, kLocator);
  if (starts_with(locator, kEnd64Locator)) {
    const auto stated = field<uint64_t>(locator, 8);
    at = file.peek(stated, 4) == kEnd64 ? stated : at - kLocator - kEnd64Size;
    const std::string end64 = file.peek(at, kEnd64Size);
    if (end64.size() < kEnd64Size || !starts_with(end64, kEnd64))
      return std::nullopt;
    size = field<uint64_t>(end64, 40);
    offset = field<uint64_t>(end64, 48);
  }
  if (size == 0 ? at != 0 || offset != 0 : offset > at || size > at - offset)
    return std::nullopt;
  if (size == 0 || file.peek(offset, 4) == kEntry)
    return MemberList{file.slice(offset, size, "the list of members"), 0};
  // In a file that starts as a zip file, such a record is that of a member, and the end is lost.
  if (file.peek(at - size, 4) != kEntry || file.peek(0, 4) == kMember)
    return std::nullopt;
  return MemberList{file.slice(at - size, size, "the list of members"), at - size - offset};
}

std::optional<MemberList> find_list(const Source& file) {
  // A comment of up to 64 KiB may follow the end record. Every program is searched for one, and
  // find is many times as fast as rfind.
  const uint64_t start = file.size() - std::min<uint64_t>(file.size(), 22 + 65535);
  const std::string tail = file.peek(start, file.size());
  std::vector<size_t> ends;
  for (size_t at = tail.find(kEnd); at != Text::npos; at = tail.find(kEnd, at + 1))
    ends.push_back(at);
  for (auto at = ends.rbegin(); at != ends.rend(); ++at)
    if (std::optional<MemberList> list = list_of(file, start + *at))
      return list;
  return std::nullopt;
}

template <typename Number>
void append(std::string& bytes, Number number) {
  for (size_t i = 0; i < sizeof number; ++i)
    bytes += static_cast<char>(uint64_t{number} >> 8 * i);
}

// A header with the member's sizes. One that was written to a pipe has them only after the data,
// and libarchive does not find its way there with every method.
std::string full_header(Text header, const ZipMember& member) {
  constexpr unsigned kSizesFollow = 8;
  std::string bytes(header.substr(0, 6));
  append(bytes, static_cast<uint16_t>(field<uint16_t>(header, 6) & ~kSizesFollow));
  append(bytes, member.method);
  bytes += header.substr(10, 4); // the time
  append(bytes, member.crc);
  append(bytes, UINT64_MAX); // the sizes are in the extra field
  append(bytes, uint16_t{1});
  append(bytes, uint16_t{20});
  bytes += "-"; // the name
  append(bytes, uint16_t{1});
  append(bytes, uint16_t{16});
  append(bytes, member.size);
  append(bytes, member.packed_size);
  return bytes;
}

// Numbers that do not fit 32 bits are in the extra field of type 1.
void read_long_numbers(ZipMember& member, Text extra) {
  while (extra.size() >= 4 && field<uint16_t>(extra, 0) != 1)
    extra.remove_prefix(std::min<size_t>(extra.size(), 4U + field<uint16_t>(extra, 2)));
  uint64_t at = 4;
  for (uint64_t* number : {&member.size, &member.packed_size, &member.offset}) {
    if (*number == UINT32_MAX && at + 8 <= extra.size()) {
      *number = field<uint64_t>(extra, at);
      at += 8;
    }
  }
}

} // namespace

std::optional<std::vector<ZipMember>> zip_members(const Source& file) {
  constexpr uint64_t kHeader = 46;
  const std::optional<MemberList> list = find_list(file);
  if (!list)
    return std::nullopt;
  const std::string bytes = list->bytes.all();
  std::vector<ZipMember> members;
  for (Text left = bytes; !left.empty();) {
    const size_t name_size = field<uint16_t>(left, 28);
    const size_t extra_size = field<uint16_t>(left, 30);
    const size_t size = kHeader + name_size + extra_size + field<uint16_t>(left, 32);
    if (!starts_with(left, kEntry) || size > left.size())
      throw Error("corrupt: the list of members makes no sense");
    ZipMember& member = members.emplace_back();
    member.name = left.substr(kHeader, name_size);
    member.encrypted = field<uint16_t>(left, 8) & 1;
    member.method = field<uint16_t>(left, 10);
    member.crc = field<uint32_t>(left, 16);
    member.packed_size = field<uint32_t>(left, 20);
    member.size = field<uint32_t>(left, 24);
    member.offset = field<uint32_t>(left, 42);
    read_long_numbers(member, left.substr(kHeader + name_size, extra_size));
    member.offset += list->prefix;
    left.remove_prefix(size);
  }
  return members;
}

bool ends_as_zip(const Source& file) {
  return find_list(file).has_value();
}

Input open_zip_member(const Source& file, const ZipMember& member, Budget& budget) {
  constexpr uint16_t kStored = 0;
  constexpr uint16_t kDeflated = 8;
  if (member.encrypted)
    throw Error("it is encrypted");
  const std::string header = file.read(member.offset, 30, "a member's header");
  if (!starts_with(header, kMember))
    throw Error("corrupt: the member is not where the list says");
  const uint64_t start =
      member.offset + header.size() + field<uint16_t>(header, 26) + field<uint16_t>(header, 28);
  const Source packed = file.slice(start, member.packed_size, "the member");
  if (member.method == kStored)
    return stored_member(packed, member.crc, budget);
  if (member.method == kDeflated)
    return deflated_member(packed, member.size, member.crc, budget);
  // For bzip2, LZMA and the like.
  const Source rest_of_file = file.slice(start, file.size() - start, "the member");
  const auto read = [head = full_header(header, member), rest_of_file,
                     at = uint64_t{0}](char* into, size_t size) mutable {
    const size_t count = at < head.size() ? head.copy(into, size, at)
                                          : rest_of_file.copy(at - head.size(), into, size);
    at += count;
    return count;
  };
  const auto rest = std::make_shared<Input>(read, 0);
  const auto sequence = std::make_shared<Sequence>(*rest, Packing::zip, budget);
  if (!sequence->next())
    throw Error("corrupt: the member is not where the list says");
  return {[rest, sequence](char* into, size_t size) { return sequence->read(into, size); },
          member.size};
}

} // namespace cuda_arch
