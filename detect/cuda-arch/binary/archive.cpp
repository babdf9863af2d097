#include "binary/archive.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <algorithm>
#include <cerrno>

#include "base/limits.hpp"

namespace cuda_arch {
namespace {

constexpr size_t kHead = 4096;
constexpr size_t kBlock = 65536;

// Each is named, because the "all" functions would bring in an XML parser and outside programs.
void enable(archive* reader, Packing packing) {
  if (packing == Packing::ar)
    archive_read_support_format_ar(reader);
  else if (packing == Packing::zip)
    archive_read_support_format_zip_seekable(reader);
  else
    archive_read_support_format_tar(reader);
  if (packing == Packing::compressed) {
    archive_read_support_format_raw(reader);
    archive_read_support_filter_gzip(reader);
    archive_read_support_filter_bzip2(reader);
    archive_read_support_filter_xz(reader);
    archive_read_support_filter_zstd(reader);
  }
}

void check_member_size(uint64_t size, const std::string& name) {
  if (size > limit::kMember)
    throw Error("member " + name + " is larger than the limit of " +
                std::to_string(limit::kMember / limit::kGiB) + " GiB");
}

} // namespace

std::optional<Packing> packing_of(Text head) {
  if (starts_with(head, "!<arch>\n"))
    return Packing::ar;
  if (starts_with(head, "PK\x03\x04") || starts_with(head, "PK\x05\x06"))
    return Packing::zip;
  if (head.size() > 257 && starts_with(head.substr(257), "ustar"))
    return Packing::tar;
  if (starts_with(head, "\x1F\x8B\x08") || starts_with(head, "\xFD\x37zXZ") ||
      starts_with(head, "\x28\xB5\x2F\xFD") ||
      (starts_with(head, "BZh") && contains(head.substr(0, 10), "1AY&SY")))
    return Packing::compressed;
  return std::nullopt;
}

Archive::Archive(Source file, Packing packing, uint64_t& budget)
    : source(std::move(file)), in_place(packing == Packing::ar), left(budget),
      reader(archive_read_new(), archive_read_free) {
  const auto read = [](archive* handle, void* data, const void** buffer) -> la_ssize_t {
    Archive& self = *static_cast<Archive*>(data);
    try {
      self.block = self.source.peek(self.position, kBlock);
    } catch (const std::exception& error) { // must not pass through C
      archive_set_error(handle, EIO, "%s", error.what());
      return ARCHIVE_FATAL;
    }
    self.position += self.block.size();
    *buffer = self.block.data();
    return static_cast<la_ssize_t>(self.block.size());
  };
  // Stops at the end, which is how libarchive notices a truncated member that it skips.
  const auto skip = [](archive*, void* data, la_int64_t wanted) -> la_int64_t {
    Archive& self = *static_cast<Archive*>(data);
    const uint64_t step =
        std::min(static_cast<uint64_t>(wanted), self.source.size() - self.position);
    self.position += step;
    return static_cast<la_int64_t>(step);
  };
  const auto seek = [](archive*, void* data, la_int64_t offset, int whence) -> la_int64_t {
    Archive& self = *static_cast<Archive*>(data);
    const uint64_t base = whence == SEEK_END ? self.source.size() : self.position;
    const uint64_t target = (whence == SEEK_SET ? 0 : base) + static_cast<uint64_t>(offset);
    if (target > self.source.size())
      return ARCHIVE_FATAL;
    self.position = target;
    return static_cast<la_int64_t>(target);
  };

  enable(reader.get(), packing);
  archive_read_set_read_callback(reader.get(), read);
  archive_read_set_skip_callback(reader.get(), skip);
  archive_read_set_seek_callback(reader.get(), seek);
  archive_read_set_callback_data(reader.get(), this);
  const int status = archive_read_open1(reader.get());
  if (status < ARCHIVE_WARN && packing == Packing::zip)
    throw Error("truncated or corrupt: the zip file does not end with its list of members");
  check(status);
}

void Archive::check(int64_t status) const {
  // A warning is about a name that the locale cannot show.
  if (status >= 0 || status == ARCHIVE_WARN)
    return;
  const char* cause = archive_error_string(reader.get());
  throw Error(std::string("truncated or corrupt: ") + (cause ? cause : "the archive ends early"));
}

void Archive::spend(uint64_t size) {
  if (size > left)
    throw Error("it unpacks to more than the limit of " +
                std::to_string(limit::kUnpacked / limit::kGiB) + " GiB");
  left -= size;
}

bool Archive::next() {
  archive_entry* entry = nullptr;
  do {
    const int status = archive_read_next_header(reader.get(), &entry);
    // libarchive takes half a header for the end of an ar file.
    const auto consumed = static_cast<uint64_t>(archive_filter_bytes(reader.get(), 0));
    if (status == ARCHIVE_EOF && in_place && consumed != source.size())
      throw Error("truncated or corrupt: a member's header runs past the end");
    if (status == ARCHIVE_EOF)
      return false;
    check(status);
    start = consumed;
    stated_size = static_cast<uint64_t>(archive_entry_size(entry));
    spend(stated_size);
  } while (!in_place && archive_entry_filetype(entry) != AE_IFREG);

  const char* path = archive_entry_pathname(entry);
  member = path ? path : "?";
  if (archive_format(reader.get()) == ARCHIVE_FORMAT_RAW)
    member.clear();
  unpacked.clear();
  if (in_place)
    unpacked = data().peek(0, kHead);
  while (!in_place && unpacked.size() < kHead && unpack(kHead - unpacked.size())) {
  }
  return true;
}

bool Archive::unpack(size_t size) {
  std::string part(size, '\0');
  const la_ssize_t count = archive_read_data(reader.get(), part.data(), size);
  check(count < 0 ? ARCHIVE_FATAL : ARCHIVE_OK); // here a warning is a wrong checksum
  unpacked.append(part, 0, static_cast<size_t>(count));
  if (unpacked.size() > stated_size)
    spend(static_cast<uint64_t>(count));
  check_member_size(unpacked.size(), member);
  return count > 0;
}

Source Archive::data() {
  if (in_place)
    return source.slice(start, stated_size, "member " + member);
  check_member_size(stated_size, member);
  unpacked.reserve(stated_size);
  while (unpack(kBlock)) {
  }
  return Source(std::move(unpacked));
}

} // namespace cuda_arch
