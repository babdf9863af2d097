#include "binary/entry.hpp"

#include <algorithm>

#include "binary/archive/zip.hpp"

namespace cuda_arch {

bool is_empty_tar(const Entry& entry, Input& input) {
  const auto is_zeros = [](Text bytes) {
    return !bytes.empty() && bytes.find_first_not_of('\0') == Text::npos;
  };
  if (!is_zeros(input.head()) ||
      !(is_named_like_archive(entry.name) || is_named_like_package(entry.name)))
    return false;
  return input.whole().size() <= limit::kMiB && is_zeros(input.whole().all());
}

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

bool is_zip_after_prefix(const Entry& entry, Input& input) {
  const Text head = input.head();
  if (head.size() < Input::kHead && !contains(head, "PK\x05\x06"))
    return false;
  constexpr uint64_t kLargestHeld = 16 * limit::kMiB;
  const bool is_cheap = input.in_place()
                            ? !input.is_slow_to_go_back()
                            : entry.is_unpacked_anyway && input.expected_size() <= kLargestHeld;
  return (is_cheap || starts_with(head, "#!") || contains(head, "PK\x03\x04") ||
          is_named_like_archive(entry.name) || is_named_like_launcher(entry.name) ||
          entry.is_code) &&
         ends_as_zip(input.whole());
}

bool streams_as_zip(Input& input) {
  constexpr size_t kEndRecord = 22;
  std::string end;
  for (Text block = input.next(); !block.empty(); block = input.next()) {
    end += block.substr(block.size() - std::min(block.size(), kEndRecord));
    end.erase(0, end.size() - std::min(end.size(), kEndRecord));
  }
  return starts_with(end, "PK\x05\x06");
}

} // namespace cuda_arch
