// A file or member that a scan meets, and the signs that one of no known format hides code.
#pragma once

#include "binary/archive/layers.hpp"

namespace cuda_arch {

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
bool is_empty_tar(const Entry& entry, Input& input);
// Why a file of no known format may stand for code, or nothing.
Text stand_in_for_code(const Entry& entry, Input& input);
// As after a launcher. To see the end of a compressed member, all of it must be unpacked.
bool is_zip_after_prefix(const Entry& entry, Input& input);
// For what is too large to hold on the chance that it is one. It reads the input to its end.
bool streams_as_zip(Input& input);

} // namespace cuda_arch
