#include "binary/scan.hpp"

#include <algorithm>
#include <future>
#include <mutex>
#include <thread>

#include "binary/archive/ar.hpp"
#include "binary/archive/inflate.hpp"
#include "binary/archive/layers.hpp"
#include "binary/archive/zip.hpp"
#include "binary/device_code.hpp"
#include "binary/elf.hpp"

namespace cuda_arch {
namespace {

namespace fs = std::filesystem;

// A file, or a member at any depth.
struct Entry {
  std::string path; // as it is reported
  std::string name;
  Entry* container = nullptr;
  int depth = 0;
  // It was named, or is a package: all damage to it is an error.
  bool wanted = false;
  // It is or holds code. If neither this nor `wanted`, damage only leaves it unread.
  std::atomic<bool> is_code = false;
  bool is_archive = false; // it has members, or is the zeros of an empty tar file
  bool was_compressed = false;
  bool is_unpacked_anyway = false; // as the members of a .tgz are, to get to the next

  // Where it is in a tar file that is in another, and so may be part of a container image:
  Layer* layer = nullptr;      // takes its members
  Strings* reported = nullptr; // takes the paths of what is said of it

  Entry(const std::string& file, bool named)
      : path(file), name(file), wanted(named || is_named_like_package(file)) {}
  Entry(Entry& in, const std::string& member)
      : path(in.path + "(" + member + ")"), name(member), container(&in), depth(in.depth + 1),
        wanted(is_named_like_package(member)), reported(in.reported) {}

  void mark_as_code() {
    for (Entry* each = this; each; each = each->container)
      each->is_code = true;
  }
};

// Zeros and nothing else, and not so many as in a download that never arrived.
bool is_empty_tar(const Entry& entry, Input& input) {
  const auto is_zeros = [](Text bytes) {
    return !bytes.empty() && bytes.find_first_not_of('\0') == Text::npos;
  };
  if (!is_zeros(input.head()) ||
      !(is_named_like_archive(entry.name) || is_named_like_package(entry.name)))
    return false;
  return input.whole().size() <= limit::kMiB && is_zeros(input.whole().all());
}

// Why a file of no known format may stand for code, or nothing.
Text stand_in_for_code(const Entry& entry, Input& input) {
  const Text head = input.head();
  // The file by which a layer deletes another, and the one in which macOS keeps its attributes.
  if (contains(entry.name, ".wh.") || starts_with(head, Text("\0\x05\x16\x07", 4)))
    return {};
  if (starts_with(head, "version https://git-lfs.") &&
      (is_named_like_code(entry.name) || is_named_like_archive(entry.name)))
    return "a Git LFS pointer; run git lfs pull";
  if (head.empty() && is_named_like_library(entry.name) && !is_named_like_mount_point(entry.name))
    return "the library is empty";
  if (starts_with(head, "#!")) {
    const Source script = input.whole();
    if (contains(script.peek(script.size() - std::min<uint64_t>(script.size(), Input::kHead),
                             Input::kHead),
                 Text("\0", 1)))
      return "a script with a payload; unpack it first";
  }
  const bool is_checkpoint = ends_with(entry.name, ".tar") && starts_with(head, "\x80"); // a pickle
  const bool is_sound = entry.is_archive && (entry.was_compressed || ends_with(entry.name, ".tar"));
  if (!is_named_like_archive(entry.name) || is_checkpoint || is_sound)
    return {};
  return head.empty() ? "the archive is empty" : "named like an archive, but of no known format";
}

constexpr uint64_t kHeldOnChance = 16 * limit::kMiB;

// To see the end of a compressed member, all of it must be unpacked.
bool is_zip_after_prefix(const Entry& entry, Input& input) {
  const Text head = input.head();
  if (head.size() < Input::kHead && !contains(head, "PK\x05\x06"))
    return false;
  const bool is_cheap = input.in_place()
                            ? !input.is_slow_to_go_back()
                            : entry.is_unpacked_anyway && input.expected_size() <= kHeldOnChance;
  return (is_cheap || starts_with(head, "#!") || contains(head, "PK\x03\x04") ||
          is_named_like_archive(entry.name) || is_named_like_launcher(entry.name) ||
          entry.is_code) &&
         ends_as_zip(input.whole());
}

// For what is too large to hold on that chance. It reads the input to its end.
bool streams_as_zip(Input& input) {
  constexpr size_t kEndRecord = 22;
  std::string end;
  for (Text block = input.next(); !block.empty(); block = input.next()) {
    end += block.substr(block.size() - std::min(block.size(), kEndRecord));
    end.erase(0, end.size() - std::min(end.size(), kEndRecord));
  }
  return starts_with(end, "PK\x05\x06");
}

class Scanner {
public:
  Scanner(const Visitor& to, bool was_named) : visitor(to), named(was_named) {}

  // With `images`, it is the member of that name in the folder of a container image.
  void read_file(const std::string& path, const Source& source, SavedImages* images = nullptr,
                 const std::string& name = "") {
    Entry entry(path, named);
    try {
      Input input(source);
      images ? visit_image_part(entry, name, input, *images) : visit(entry, input);
    } catch (const OverBudget& error) {
      complain(entry, entry.wanted || entry.is_code, error.what());
    }
  }

  // `path_of` gives the reported path of a member.
  void conclude(const SavedImages& images,
                const std::function<std::string(const std::string&)>& path_of) {
    const SavedImages::Findings found = images.findings(budget);
    const std::lock_guard lock(reporting);
    if (!found.unseen.empty())
      visitor.replaced(found.unseen);
    for (const std::string& name : found.lacking)
      visitor.unread(path_of(name.substr(name.empty() ? 0 : 1)),
                     "a part of the image that is missing or of no known format", true);
  }

private:
  const Visitor& visitor;
  bool named;
  Budget budget;
  std::mutex reporting;

  void complain(const Entry& entry, bool is_error, const std::string& cause,
                bool likely_code = false) {
    const std::lock_guard lock(reporting);
    if (entry.reported)
      entry.reported->push_back(entry.path);
    if (is_error)
      visitor.failed(entry.path, cause);
    else
      visitor.unread(entry.path, cause,
                     likely_code || entry.is_archive || !is_named_like_plain_data(entry.name));
  }

  // It was not read, and whatever its name, that is no pass.
  void suspect(const Entry& entry, const std::string& cause) {
    complain(entry, false, cause, true);
  }

  // The container cannot give the member's bytes.
  void complain_of_packing(const Entry& entry, const std::string& cause) {
    const bool in_wanted = entry.container && entry.container->wanted;
    complain(entry, in_wanted || entry.wanted || entry.is_code || is_named_like_code(entry.name),
             cause);
  }

  // Whatever is wrong with the entry, the scan goes on, unless its `sequence` cannot.
  void visit(Entry& entry, Input& input, const Sequence* sequence = nullptr) {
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

  bool is_named_file(const Entry& entry) const { return named && entry.depth == 0; }

  void read(Entry& entry, Input& input) {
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

  void read_unknown(Entry& entry, Input& input) {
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

  // A core dump, or a file without sections and with no sign that it needs any.
  bool is_elf_to_pass_over(const Entry& entry, Input& input) {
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

  // Data can start like a binary, and test suites keep broken ones under other extensions.
  void read_known(Entry& entry, Input& input, Format format) {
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

  void read_binary(Entry& entry, Input& input, Format format) {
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

  void report(const Entry& entry, const Binary& binary) {
    const std::lock_guard lock(reporting);
    if (entry.reported)
      entry.reported->push_back(entry.path);
    visitor.found(binary);
  }

  void visit_member(Entry& container, const std::string& name, Input input) {
    Entry member(container, name);
    visit(member, input);
  }

  void read_container(Entry& entry, Input& input, Packing packing) {
    entry.is_archive = is_archive(packing);
    if (entry.depth >= limit::kNesting) {
      entry.wanted = entry.wanted || named;
      entry.is_archive = true;
      throw Error("archives are nested deeper than the limit of " +
                  std::to_string(limit::kNesting));
    }
    if (packing == Packing::zip)
      read_zip(entry, input.whole());
    else if (packing == Packing::deb)
      read_deb(entry, input.whole());
    else if (packing == Packing::tar || packing == Packing::seven_zip)
      read_sequence(entry, input, packing);
    else
      read_compressed(entry, input, packing);
    // What holds only data is not worth unpacking to its end.
    if (entry.wanted || entry.is_code)
      input.finish();
  }

  void read_compressed(Entry& entry, Input& input, Packing packing) {
    std::optional<Input> shorter;
    if (const std::optional<Source>& source = input.in_place())
      shorter.emplace(source->until_long_hole());
    Input& packed = shorter ? *shorter : input;
    Input plain =
        packing == Packing::gzip ? gunzip(packed, budget) : first_member(packed, packing, budget);

    const bool is_tar = packing_of(plain.head()) == Packing::tar;
    entry.was_compressed = true;
    entry.is_unpacked_anyway = false;
    entry.depth += is_tar ? 0 : 1;
    read(entry, plain);
    if (entry.wanted || entry.is_code)
      plain.finish();
  }

  void read_deb(Entry& entry, const Source& file) {
    Ar archive(file);
    while (const std::optional<ArMember> next = archive.next()) {
      Entry member(entry, next->name);
      member.wanted = starts_with(next->name, "data.tar");
      Input data(next->data.value_or(Source()));
      visit(member, data);
    }
  }

  void read_sequence(Entry& entry, Input& input, Packing packing) {
    Sequence sequence(input, packing, budget);
    SavedImages images;
    while (const std::optional<Member> next = sequence.next()) {
      Entry member(entry, next->name);
      if (entry.layer) {
        budget.spend(Input::kHead + 16 * (next->name.size() + next->target.size()));
        member.reported = &entry.layer->emplace_back(LayerEntry{*next, {}}).reported;
      } else if (!next->target.empty()) {
        images.add_link(*next);
      }
      if (next->type != Member::Type::file)
        continue;

      Input data = sequence.data();
      member.is_unpacked_anyway = sequence.unpacks_anyway();
      if (packing == Packing::tar && !member.reported)
        visit_image_part(member, next->name, data, images, &sequence);
      else
        visit(member, data, &sequence);
    }
    // Some tools leave the mark out of layers.
    if (sequence.lacks_end_mark() && !is_named_like_package(entry.name))
      suspect(entry, "the tar file has no end mark, so it may be cut short");
    conclude(images, [&](const std::string& name) { return Entry(entry, name).path; });
  }

  // A member of a tar file, which may be a saved container image.
  void visit_image_part(Entry& part, const std::string& name, Input& data, SavedImages& images,
                        const Sequence* sequence = nullptr) {
    if (SavedImages::may_be_manifest(name, data)) {
      images.add_manifest(name, data);
      return;
    }
    Layer layer;
    part.layer = &layer;
    part.reported = images.reported_of(name);
    visit(part, data, sequence);
    part.layer = nullptr;
    if (part.is_archive)
      images.add_layer(name, std::move(layer));
  }

  void read_zip(Entry& entry, const Source& file) {
    std::optional<std::vector<ZipMember>> members = zip_members(file);
    if (!members) {
      salvage_zip(entry, file);
      throw Error("truncated or corrupt: the zip file does not end with its list of members");
    }
    // Only a file on disk can be read by several threads. Its largest members go first, as they
    // decide how long it takes.
    constexpr size_t kThreads = 4;
    const auto is_large = [](const ZipMember& member) { return member.size > 4 * limit::kMiB; };
    size_t threads = 1;
    if (entry.depth == 0 && std::any_of(members->begin(), members->end(), is_large)) {
      threads = std::clamp<size_t>(std::thread::hardware_concurrency(), 1, kThreads);
      std::sort(members->begin(), members->end(),
                [](const ZipMember& a, const ZipMember& b) { return a.size > b.size; });
    }

    std::atomic<size_t> next = 0;
    const auto work = [&] {
      for (size_t index = next++; index < members->size(); index = next++)
        read_zip_member(entry, file, (*members)[index]);
    };
    std::vector<std::future<void>> others(threads - 1);
    for (std::future<void>& other : others)
      other = std::async(std::launch::async, work);
    work();
    for (std::future<void>& other : others)
      other.get();
  }

  void read_zip_member(Entry& zip, const Source& file, const ZipMember& member) {
    try {
      visit_member(zip, member.name, open_zip_member(file, member, budget));
    } catch (const Error& error) {
      budget.spend(Input::kHead);
      complain_of_packing(Entry(zip, member.name), error.what());
    }
  }

  // The members that are left tell whether it was code.
  void salvage_zip(Entry& entry, const Source& file) {
    try {
      Input input(file.until_long_hole());
      read_sequence(entry, input, Packing::zip);
    } catch (const Error&) {
      return; // it is known to be damaged
    }
  }
};

} // namespace

void scan(const std::string& path, const Source& source, bool named, const Visitor& visitor) {
  Scanner(visitor, named).read_file(path, source);
}

bool is_image_folder(const std::string& path) {
  std::error_code ignored;
  return fs::is_regular_file(fs::path(path) / "oci-layout", ignored) &&
         fs::is_regular_file(fs::path(path) / "index.json", ignored);
}

void scan_image_folder(const std::string& path, const Visitor& visitor) {
  const auto path_of = [&](const std::string& name) {
    return (fs::path(path) / name).generic_string();
  };
  std::set<std::string> names{"index.json"};
  std::error_code error; // the index tells what is then missing
  for (fs::recursive_directory_iterator each(path_of("blobs"), error), end; !error && each != end;
       each.increment(error))
    if (std::error_code ignored; each->is_regular_file(ignored))
      names.insert(each->path().lexically_relative(path).generic_string());

  SavedImages images;
  for (const std::string& name : names) {
    try {
      Scanner(visitor, false).read_file(path_of(name), Source::open(path_of(name)), &images, name);
    } catch (const Error& failure) {
      visitor.failed(path_of(name), failure.what());
    }
  }
  try {
    Scanner(visitor, false).conclude(images, path_of);
  } catch (const OverBudget& failure) {
    visitor.failed(path, failure.what());
  }
}

} // namespace cuda_arch
