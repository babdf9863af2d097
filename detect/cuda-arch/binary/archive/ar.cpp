#include "binary/archive/ar.hpp"

#include <charconv>

namespace cuda_arch {
namespace {

constexpr uint64_t kMemberHeader = 60;
constexpr size_t kLongestMemberName = 4096;

uint64_t decimal(Text text) {
  text = trim(text);
  uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size())
    throw Error("corrupt: a member's header makes no sense");
  return number;
}

bool is_long_name(Text name) {
  return name.size() > 1 && name[0] == '/' && name[1] >= '0' && name[1] <= '9';
}

// Such as /, //, /SYM64/ and /<ECSYMBOLS>/.
bool is_table(Text name) {
  return starts_with(name, "/") && ends_with(name, "/") && !is_long_name(name) &&
         (name.size() <= 2 || name == "/SYM64/" || name[1] == '<');
}

} // namespace

bool is_ar(Text head) {
  return starts_with(head, "!<arch>\n") || is_thin_ar(head);
}

bool is_thin_ar(Text head) {
  return starts_with(head, "!<thin>\n");
}

Ar::Ar(Source archive) : file(std::move(archive)), thin(is_thin_ar(file.peek(0, 8))) {}

std::optional<ArMember> Ar::next() {
  while (position < file.size()) {
    const std::string header = file.read(position, kMemberHeader, "a member's header");
    if (!ends_with(header, "`\n"))
      throw Error("corrupt: a member's header makes no sense");
    position += kMemberHeader;
    ArMember member{std::string(trim(Text(header).substr(0, 16))), std::nullopt, 0};
    const bool table = is_table(member.name);
    if (table || !thin) {
      const uint64_t size = decimal(Text(header).substr(48, 10));
      const Source data = file.slice(position, size, "a member");
      position += size + size % 2;
      if (member.name == "//")
        long_names = data.all();
      member.data = data;
    }
    if (!table) {
      resolve(member);
      return member;
    }
  }
  return std::nullopt;
}

ArMember Ar::at(uint64_t offset) {
  next(); // the table of names comes before the first member
  position = offset;
  const std::optional<ArMember> member = next();
  if (!member)
    throw Error("the archive has changed since the thin one was made");
  return *member;
}

void Ar::resolve(ArMember& member) const {
  const std::string field = member.name;
  if (starts_with(field, "#1/") && field.size() > 3 && member.data) { // BSD: it precedes the data
    const uint64_t size = decimal(Text(field).substr(3));
    const Source data = *member.data;
    member.name = string_at(data.slice(0, size, "a member's name").peek(0, kLongestMemberName), 0);
    member.data = data.slice(size, data.size() - size, "a member");
    return;
  }
  if (is_long_name(field)) {
    // GNU ar may leave the slash of a short name at the end of the field.
    const Text numbers = trim(field, "/ ");
    const Text rest = string_at(long_names, decimal(before(numbers, ":")));
    member.name = before(rest, "\n"); // Microsoft ends it with NUL instead
    if (contains(numbers, ":"))
      member.offset_in_other = decimal(after(numbers, ":"));
  }
  if (ends_with(member.name, "/"))
    member.name.pop_back();
}

} // namespace cuda_arch
