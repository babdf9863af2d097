#include "binary/scanner.hpp"

#include <filesystem>

#include "binary/device_code.hpp"
#include "binary/elf.hpp"

namespace cuda_arch {

void Scanner::read_file(const std::string& path, const Source& source, SavedImages* images,
                        const std::string& name) {
  Entry entry(path, named);
  try {
    Input input(source);
    images ? visit_image_part(entry, name, input, *images) : visit(entry, input);
  } catch (const OverBudget& error) {
    complain(entry, entry.wanted || entry.is_code, error.what());
  }
}

void Scanner::conclude(const SavedImages& images,
                       const std::function<std::string(const std::string&)>& path_of) {
  const SavedImages::Findings found = images.findings(budget);
  const std::lock_guard lock(reporting);
  if (!found.unseen.empty())
    visitor.replaced(found.unseen);
  for (const std::string& name : found.lacking)
    visitor.unread(path_of(name.substr(name.empty() ? 0 : 1)),
                   "a part of the image that is missing or of no known format", true);
}

void Scanner::complain(const Entry& entry, bool is_error, const std::string& cause,
                       bool likely_code) {
  const std::lock_guard lock(reporting);
  if (entry.reported)
    entry.reported->push_back(entry.path);
  if (is_error)
    visitor.failed(entry.path, cause);
  else
    visitor.unread(entry.path, cause,
                   likely_code || entry.is_archive || !is_named_like_plain_data(entry.name));
}

void Scanner::suspect(const Entry& entry, const std::string& cause) {
  complain(entry, false, cause, true);
}

void Scanner::complain_of_packing(const Entry& entry, const std::string& cause) {
  const bool in_wanted = entry.container && entry.container->wanted;
  complain(entry, in_wanted || entry.wanted || entry.is_code || is_named_like_code(entry.name),
           cause);
}

void Scanner::visit(Entry& entry, Input& input, const Sequence* sequence) {
  try {
    budget.spend(Input::kHead + entry.path.size());
    read(entry, input);
  } catch (const std::bad_alloc&) {
    complain(entry, entry.wanted || entry.is_code, "there is not enough memory to read it");
  } catch (const Error& error) {
    if (sequence && sequence->broken())
      throw;
    if (const std::optional<std::string> damage = input.damage())
      complain_of_packing(entry, *damage);
    else
      complain(entry, entry.wanted || entry.is_code, error.what());
  }
}

bool Scanner::is_named_file(const Entry& entry) const {
  return named && entry.depth == 0;
}

void Scanner::read(Entry& entry, Input& input) {
  const Text head = input.head();
  const std::optional<Format> format = format_of(head);
  if (const std::optional<Packing> packing = packing_of(head);
      packing && format == Format::container) {
    read_container(entry, input, *packing);
    return;
  }

  // An AppImage is both a program and an archive, and so is a launcher before a zip file.
  const std::optional<Text> archive = closed_archive(head);
  const std::optional<Text> closed = archive ? archive : closed_compression(head);
  if (closed)
    complain(entry, is_named_file(entry) && !format, std::string(*closed) + "; unpack it first",
             archive.has_value());
  if (format) {
    if (is_named_file(entry) || !is_elf_to_pass_over(entry, input))
      read_known(entry, input, *format);
    if ((format == Format::elf || format == Format::pe) && is_zip_after_prefix(entry, input))
      read_container(entry, input, Packing::zip);
  } else if (ends_with(entry.name, ".ptx")) { // a long comment may fill the head
    read_binary(entry, input, Format::ptx);
  } else if (!closed && is_zip_after_prefix(entry, input)) {
    read_container(entry, input, Packing::zip);
  } else if (!closed) {
    read_unknown(entry, input);
  }
}

void Scanner::read_unknown(Entry& entry, Input& input) {
  const Text head = input.head();
  if (is_named_file(entry) && head.size() < 64)
    throw Error(head.empty() ? "the file is empty" : "truncated, or not a binary: too short");
  if (is_named_file(entry))
    throw Error(Elf::is_elf(head) ? "not a 64-bit little-endian ELF file"
                                  : "not a program, library, archive, fatbin, cubin or PTX file");

  // Damage may have cost a library its first bytes. A linker script has no NUL.
  const bool is_odd = is_named_like_code(entry.name) && contains(head, Text("\0", 1));
  const std::optional<Text> binary = closed_binary(head);
  const bool has_cuda = (binary || is_odd) && mentions_cuda(input.whole());
  entry.is_archive = is_empty_tar(entry, input);
  Text cause =
      has_cuda ? binary.value_or("a file of no known format") : stand_in_for_code(entry, input);
  if (entry.is_unpacked_anyway && !input.in_place() && streams_as_zip(input))
    cause = "a zip file after a launcher; unpack the archive around it first";
  if (binary || is_odd || head.size() < Input::kHead)
    input.finish();
  if (!cause.empty())
    suspect(entry, std::string(cause));
}

bool Scanner::is_elf_to_pass_over(const Entry& entry, Input& input) {
  const Text head = input.head();
  if (!Elf::is_readable(head) || head.size() < sizeof(Elf64_Ehdr))
    return false;
  if (field<uint16_t>(head, offsetof(Elf64_Ehdr, e_type)) == ET_CORE)
    return true;
  if (field<uint64_t>(head, offsetof(Elf64_Ehdr, e_shoff)) != 0 || mentions_cuda(input.whole()))
    return false;
  input.finish();
  if (contains(head, "UPX!"))
    suspect(entry, "a program packed with UPX");
  return true;
}

void Scanner::read_known(Entry& entry, Input& input, Format format) {
  if (!is_named_like_data(entry.name) || format == Format::ptx)
    entry.mark_as_code();
  try {
    read_binary(entry, input, format);
  } catch (const Error&) {
    if (!entry.is_code && (!input.in_place() || input.damage() || mentions_cuda(input.whole())))
      entry.mark_as_code();
    throw;
  }
}

void Scanner::read_binary(Entry& entry, Input& input, Format format) {
  const Source source = input.whole();
  if (format == Format::elf && input.is_slow_to_go_back())
    prefetch_fatbins(source);
  std::optional<std::filesystem::path> folder;
  if (entry.depth == 0)
    folder = std::filesystem::path(entry.path).parent_path();
  DeviceCode code = read_device_code(source, format, folder);
  entry.mark_as_code();
  input.finish();

  report(entry, {entry.path, format, source, std::move(code.fatbins)});
  for (const auto& [member, cause] : code.closed)
    member.empty() ? suspect(entry, cause) : suspect(Entry(entry, member), cause);
  for (const auto& [member, data] : code.packed)
    visit_member(entry, member, Input(data));
}

void Scanner::report(const Entry& entry, const Binary& binary) {
  const std::lock_guard lock(reporting);
  if (entry.reported)
    entry.reported->push_back(entry.path);
  visitor.found(binary);
}

void Scanner::visit_member(Entry& container, const std::string& name, Input input) {
  Entry member(container, name);
  visit(member, input);
}

} // namespace cuda_arch
