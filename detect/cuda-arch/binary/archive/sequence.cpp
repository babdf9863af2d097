#include "binary/archive/sequence.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "base/system.hpp"

namespace cuda_arch {
namespace {

// Each is named, because the "all" functions would bring in an XML parser and outside programs.
void enable(archive* reader, Packing packing) {
  if (packing == Packing::tar) {
    archive_read_support_format_tar(reader);
  } else if (packing == Packing::zip) {
    archive_read_support_format_zip_streamable(reader);
  } else if (packing == Packing::seven_zip) {
    archive_read_support_format_7zip(reader);
  } else {
    archive_read_support_format_raw(reader);
    archive_read_support_format_empty(reader);
    if (packing == Packing::xz)
      archive_read_support_filter_xz(reader);
    else if (packing == Packing::bzip2)
      archive_read_support_filter_bzip2(reader);
    else
      archive_read_support_filter_zstd(reader);
  }
}

// On Windows, the narrow name has lost the characters that the system's code page lacks.
std::string name_of(archive_entry* entry) {
  if (const wchar_t* name = system::kWindows ? archive_entry_pathname_w(entry) : nullptr)
    return std::filesystem::path(name).u8string();
  const char* name = archive_entry_pathname(entry);
  return name ? name : "?";
}

Member member_of(archive_entry* entry) {
  const auto text = [](const char* name) { return std::string(name ? name : "?"); };
  Member member{name_of(entry), Member::Type::other, ""};
  if (const char* target = archive_entry_hardlink(entry)) {
    member.type = Member::Type::hard_link;
    member.target = target;
  } else if (archive_entry_filetype(entry) == AE_IFLNK) {
    member.type = Member::Type::symlink;
    member.target = text(archive_entry_symlink(entry));
  } else if (archive_entry_filetype(entry) == AE_IFDIR) {
    member.type = Member::Type::folder;
  } else if (archive_entry_filetype(entry) == AE_IFREG) {
    member.type = Member::Type::file;
  }
  return member;
}

} // namespace

Sequence::Sequence(Input& file, Packing kind, Budget& shared)
    : input(file), packing(kind), budget(shared), reader(nullptr, archive_read_free) {
  // Its list of members is at the end. Until that is written, the header gives it no size, which
  // libarchive takes for an empty archive.
  if (packing == Packing::seven_zip && input.whole().size() > 32 &&
      field<uint64_t>(input.head(), 20) == 0)
    throw Error("truncated or corrupt: the 7z file was never finished");
  input.seek(0);
  open();
}

void Sequence::open() {
  opened = false;
  reader.reset(archive_read_new());
  if (!reader)
    throw std::bad_alloc();
  enable(reader.get(), packing);
  if (system::kWindows)
    archive_read_set_format_option(reader.get(), nullptr, "hdrcharset", "UTF-8");

  const auto read = [](archive*, void* data, const void** buffer) -> la_ssize_t {
    Sequence& self = *static_cast<Sequence*>(data);
    try {
      self.block = self.pending.empty() ? self.input.next() : std::exchange(self.pending, {});
      *buffer = self.block.data();
      return static_cast<la_ssize_t>(self.block.size());
    } catch (const std::exception&) {
      self.input_error = std::current_exception();
      return ARCHIVE_FATAL;
    }
  };
  // Stops at the end, which is how libarchive notices a truncated member that it skips.
  const auto skip = [](archive*, void* data, la_int64_t wanted) -> la_int64_t {
    Input& file = static_cast<Sequence*>(data)->input;
    const uint64_t step =
        std::min(static_cast<uint64_t>(wanted), file.whole().size() - file.tell());
    file.seek(file.tell() + step);
    return static_cast<la_int64_t>(step);
  };
  const auto seek = [](archive*, void* data, la_int64_t offset, int whence) -> la_int64_t {
    Input& file = static_cast<Sequence*>(data)->input;
    const uint64_t from = whence == SEEK_END ? file.whole().size() : file.tell();
    const uint64_t target = (whence == SEEK_SET ? 0 : from) + static_cast<uint64_t>(offset);
    if (target > file.whole().size())
      return ARCHIVE_FATAL;
    file.seek(target);
    return static_cast<la_int64_t>(target);
  };

  archive_read_set_read_callback(reader.get(), read);
  if (input.in_place()) {
    archive_read_set_skip_callback(reader.get(), skip);
    archive_read_set_seek_callback(reader.get(), seek);
  }
  archive_read_set_callback_data(reader.get(), this);
  if (archive_read_open1(reader.get()) < ARCHIVE_WARN)
    fail(ARCHIVE_FATAL);
  opened = true;
}

// Goes on with a tar file that follows the end of this one, as after `cat a.tar b.tar`.
// libarchive's option for that calls any other trailer damage, and reads padding without limit.
bool Sequence::resume() {
  const uint64_t end = base + static_cast<uint64_t>(archive_filter_bytes(reader.get(), 0));
  std::string rest(
      block.substr(block.size() - std::min<uint64_t>(block.size(), input.tell() - end)));
  for (bool more = true; more;) {
    rest.erase(0, rest.find_first_not_of('\0'));
    more = rest.size() < Input::kHead && input.tell() - end < limit::kMiB;
    const Text next = more ? input.next() : Text();
    more = !next.empty();
    rest += next;
  }
  if (packing_of(rest) != Packing::tar)
    return false;
  base = input.tell() - rest.size();
  resumed = std::move(rest);
  pending = resumed;
  open();
  return true;
}

void Sequence::fail(int64_t status) {
  fatal = fatal || status == ARCHIVE_FATAL;
  if (input_error)
    std::rethrow_exception(input_error);
  // Asking this of a file whose format it did not recognise crashes libarchive 3.6.
  if (opened && archive_read_has_encrypted_entries(reader.get()) > 0)
    throw Error("it is encrypted");
  const char* said = archive_error_string(reader.get());
  const std::string cause = said ? said : "the archive ends early";
  // Only its words tell a method that libarchive lacks from damage.
  for (const Text sign :
       {"unsupported", "not supported", "doesn't support", "unknown codec", "unexpected codec"})
    if (contains(lower(cause), sign))
      throw Error("it is packed in an unsupported way (" + cause + "); unpack it first");
  throw Error("truncated or corrupt: " + cause);
}

std::optional<Member> Sequence::next() {
  archive_entry* entry = nullptr;
  int status = archive_read_next_header(reader.get(), &entry);
  while (status == ARCHIVE_EOF && !input_error && packing == Packing::tar && resume())
    status = archive_read_next_header(reader.get(), &entry);
  if (status == ARCHIVE_EOF && !input_error)
    return std::nullopt;
  // A warning is about a name that the locale cannot show.
  if (status != ARCHIVE_OK && status != ARCHIVE_WARN)
    fail(ARCHIVE_FATAL);

  start = base + static_cast<uint64_t>(archive_filter_bytes(reader.get(), 0));
  size = static_cast<uint64_t>(archive_entry_size(entry));
  sparse = archive_entry_sparse_count(entry) > 0;
  if (packing == Packing::seven_zip) // passing over a member unpacks it too
    budget.spend(size);
  else if (unpacks_anyway())
    budget.require(size);
  return member_of(entry);
}

bool Sequence::lacks_end_mark() const {
  return packing == Packing::tar &&
         archive_filter_bytes(reader.get(), 0) == archive_read_header_position(reader.get());
}

Input Sequence::data() {
  if (packing == Packing::tar && !sparse && input.in_place())
    return Input(input.whole().slice(start, size, "a member"));
  return {[this](char* into, size_t wanted) { return read(into, wanted); }, size};
}

size_t Sequence::read(char* into, size_t wanted) {
  const la_ssize_t count = archive_read_data(reader.get(), into, wanted);
  if (count < 0) // here a warning is a wrong checksum
    fail(count);
  const bool paid = packing == Packing::seven_zip || (packing == Packing::tar && !sparse);
  budget.spend(paid ? 0 : static_cast<uint64_t>(count));
  return static_cast<size_t>(count);
}

Input first_member(Input& file, Packing packing, Budget& budget) {
  const auto sequence = std::make_shared<Sequence>(file, packing, budget);
  if (!sequence->next())
    return Input(Source());
  return {[sequence](char* into, size_t size) { return sequence->read(into, size); }, 0};
}

} // namespace cuda_arch
