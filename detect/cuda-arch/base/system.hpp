// All that differs between systems. system_linux.cpp and system_windows.cpp each have the whole of
// it, and Source::open. Text is UTF-8 on both.
#pragma once

#include <cstdio>

#include "base/text.hpp"

namespace cuda_arch::system {

#ifdef _WIN32
constexpr bool kWindows = true;
#else
constexpr bool kWindows = false;
#endif

// Sets up the standard streams, and returns the arguments after the program's name.
Strings start(int argc, char** argv);

// Of the running program.
std::string program_path();

// Of the environment; empty if it is not set.
std::string variable(const char* name);

// Whether the stream is a terminal that takes escape sequences.
bool is_terminal(std::FILE* stream);

// As fopen, for reading bytes. Unlike Source::open, it takes pipes.
std::FILE* open_stream(const std::string& path);

// The same for all names of one file or folder. Empty if there is no such file.
std::string file_identity(const std::string& path);

// Work that may crash or hang. It writes its result into `size` bytes, which start as its input
// and then zeros.
struct ChildWork {
  size_t size;
  void (*run)(void* memory);
};

struct ChildResult {
  void* memory; // stays for the life of the program
  bool in_time;
};

// Does the work in another process, which has none of our output streams.
ChildResult run_in_child(const ChildWork& work, Text input, int seconds);

// Windows cannot fork, so the child is this program again. In that child, this never returns.
void serve_if_child(const ChildWork& work, const Strings& arguments);

} // namespace cuda_arch::system
