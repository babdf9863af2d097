// How a scan goes through archives and compressed files.
#include <algorithm>
#include <future>
#include <thread>

#include "binary/archive/ar.hpp"
#include "binary/archive/inflate.hpp"
#include "binary/scanner.hpp"

namespace cuda_arch {

void Scanner::read_container(Entry& entry, Input& input, Packing packing) {
  entry.is_archive = is_archive(packing);
  if (entry.depth >= limit::kNesting) {
    entry.wanted = entry.wanted || named;
    entry.is_archive = true;
    throw Error("archives are nested deeper than the limit of " + std::to_string(limit::kNesting));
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

void Scanner::read_compressed(Entry& entry, Input& input, Packing packing) {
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

void Scanner::read_deb(Entry& entry, const Source& file) {
  Ar archive(file);
  while (const std::optional<ArMember> next = archive.next()) {
    Entry member(entry, next->name);
    member.wanted = starts_with(next->name, "data.tar");
    Input data(next->data.value_or(Source()));
    visit(member, data);
  }
}

void Scanner::read_sequence(Entry& entry, Input& input, Packing packing) {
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

void Scanner::visit_image_part(Entry& part, const std::string& name, Input& data,
                               SavedImages& images, const Sequence* sequence) {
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

void Scanner::read_zip(Entry& entry, const Source& file) {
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

void Scanner::read_zip_member(Entry& zip, const Source& file, const ZipMember& member) {
  try {
    visit_member(zip, member.name, open_zip_member(file, member, budget));
  } catch (const Error& error) {
    budget.spend(Input::kHead);
    complain_of_packing(Entry(zip, member.name), error.what());
  }
}

void Scanner::salvage_zip(Entry& entry, const Source& file) {
  try {
    Input input(file.until_long_hole());
    read_sequence(entry, input, Packing::zip);
  } catch (const Error&) {
    return; // it is known to be damaged
  }
}

} // namespace cuda_arch
