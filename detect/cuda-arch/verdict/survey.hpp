// Reading and judging everything that a command line names, in parallel.
#pragma once

#include <map>

#include "binary/loader.hpp"
#include "verdict/judge.hpp"

namespace cuda_arch {

struct Size {
  uint64_t stored = 0; // as it lies in the file
  uint64_t unpacked = 0;
};

struct File {
  std::string path;
  Format format = Format::container;
  std::string needed_by; // empty unless it is only a library of another
  size_t fatbins = 0;
  std::map<Code, size_t> images;
  std::vector<Judgement> judgements; // one for each GPU
  std::map<Code, Size> sizes;
  std::string cpu;      // of a program, library or object
  bool named = false;   // on the command line
  bool as_data = false; // it has no kernels but in fatbins that it keeps as arrays

  // Whether it has SASS, but only for older GPUs.
  bool predates(const Gpu& gpu) const;
};

struct Unreadable {
  std::string path;
  std::string cause;
  bool likely_code = false;      // of an unread file: it is no mere data, by its name and start
  bool in_found_archive = false; // of an error: it is, or lies in, an archive that nobody named
};

struct Survey {
  Gpus gpus;
  bool strict = false;
  bool allow_partial = false;
  std::vector<File> files;
  std::vector<Unreadable> errors;
  std::vector<Library> missing;
  std::vector<Unreadable> unread; // might hold code, or only data
  std::set<std::string> excluded; // files with device code that --exclude left out
  Strings unused_patterns;
  Strings without_code; // the paths that fail --require-code

  bool was_read_in_full(const File& file) const;
  // Whether an error outranks any failure, as all do but damage to an archive in a folder.
  bool is_inconclusive() const;
  // Whether the unread files forbid a pass. Those that are likely to be data do so only under
  // `strict`, or if no other file has device code.
  bool doubts_unread() const;
  // Whether the verdict fails the check.
  bool refuses(const File& file, const Judgement& judgement) const;
  // Whether the problem is among the reasons for that, as opposed to spare code beside them.
  bool objects_to(const File& file, const Judgement& judgement, const Problem& problem) const;
  // 0: it loads. 1: it does not. 2: there is no telling.
  int exit_code() const;
};

// Called a few times a second, on the caller's thread, while files remain.
using Progress = std::function<void(size_t done, size_t total)>;

enum class Follow { nothing, libraries };

// Whether the libraries of a file in a folder are of no interest.
using Skip = std::function<bool(const std::string& path)>;

// Without GPUs, it only counts images. It follows the files that are named, and those in
// folders. Only if it follows libraries do the judgements have their causes.
Survey survey(const Strings& paths, const Gpus& gpus, Follow follow, const Progress& progress,
              const Skip& skip = {});

// For files that nobody named: each is read as if it lay in a folder.
Survey survey_found(const Strings& paths, const Gpus& gpus, const Progress& progress);

// For files without kernels: those whose CUDA runtime is too new for the driver of some GPU.
std::vector<File> with_newer_runtime(const Strings& paths, const Gpus& gpus,
                                     const Progress& progress);

} // namespace cuda_arch
