// What the processes of one run tell each other, as text. Nothing here touches the disk.
#pragma once

#include "build/choice.hpp"

namespace cuda_arch {

// What one `cuda-arch build` was asked for.
struct Request {
  Gpus gpus;
  bool warns = false;
  std::string folder; // in which it was started
  int process = 0;
};

// An nvcc that was called, and the rewriter's plan for it. Without a version it did not answer.
struct CalledNvcc {
  Nvcc nvcc;
  std::string plan;
  bool is_refused = false;
};

struct NvccCall {
  CalledNvcc called;
  bool compiles = false; // device code, as opposed to host code or a link
  bool emptied = false;  // a kernel
  std::set<Code> asked;  // `native` and `all` have the capability 0
  std::set<Code> given;  // none if it was left alone
  std::string output;    // absolute, if the command names it
  Strings folders;       // its own working folder, and those of the processes above it
};

struct Journal {
  std::vector<NvccCall> calls;
  std::vector<Request> neighbours; // other runs of this user that overlapped with this one
  Strings linked;                  // what linkers wrote
  bool is_damaged = false;
};

// Each is one line, and a journal is the lines of calls and requests.
std::string line_of(const Request& request);
std::string line_of(const CalledNvcc& called);
std::string line_of(const NvccCall& call);

// They give nothing for any other text.
std::optional<Request> read_request(Text line);
std::optional<CalledNvcc> read_called_nvcc(Text line);
Journal read_journal(Text text);
// The absolute paths in the hook's notes on linkers.
Strings read_linked(Text notes);

} // namespace cuda_arch
