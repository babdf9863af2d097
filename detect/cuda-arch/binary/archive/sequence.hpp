// What libarchive reads for us, one member after another. Nothing is written to disk.
#pragma once

#include <exception>

#include "binary/archive/input.hpp"
#include "binary/format.hpp"

struct archive;

namespace cuda_arch {

struct Member {
  enum class Type { file, folder, symlink, hard_link, other };

  std::string name;
  Type type = Type::file;
  std::string target; // of a link
};

// Reads tar, 7z, zip without its list of members, and xz, bzip2 or zstd as one member.
class Sequence {
public:
  // `file` must outlive it.
  Sequence(Input& file, Packing kind, Budget& shared);
  Sequence(const Sequence&) = delete;
  Sequence& operator=(const Sequence&) = delete;

  std::optional<Member> next();
  // Of the last member, and valid until the next.
  Input data();
  size_t read(char* into, size_t wanted);
  // After the last member: whether a tar file just stops, as when it is cut between two.
  bool lacks_end_mark() const;
  // Whether passing over the last member takes unpacking it, so that reading it is nearly free.
  bool unpacks_anyway() const { return packing == Packing::tar && !sparse && !input.in_place(); }
  // Whether an error has left the remaining members out of reach.
  bool broken() const { return fatal; }

private:
  void open();
  bool resume();
  [[noreturn]] void fail(int64_t status);

  Input& input;
  Packing packing;
  Budget& budget;
  std::unique_ptr<archive, int (*)(archive*)> reader;
  std::exception_ptr input_error; // must not pass through C
  Text block;                     // the last that libarchive was given
  std::string resumed;            // the start of a tar file that follows another
  Text pending;                   // what it is given next, before any more of the input
  uint64_t base = 0;              // where in the input it began
  bool opened = false;
  bool fatal = false;

  uint64_t start = 0;
  uint64_t size = 0;
  bool sparse = false;
};

// The first member, or no bytes if there is none. `file` must outlive it.
Input first_member(Input& file, Packing packing, Budget& budget);

} // namespace cuda_arch
