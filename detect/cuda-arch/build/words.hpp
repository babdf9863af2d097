// What the words of the user's command tell: which tool it is, and how that one builds afresh.
#pragma once

#include "options/options.hpp"

namespace cuda_arch {

// Whether any word, or its last part, matches a pattern; also within a line for a shell.
bool has_word(const Strings& command, const Strings& patterns);

// make, ninja and their like, which do nothing if no file has changed.
bool is_incremental_build(const Strings& command);

bool runs_pip(const Strings& command);
bool runs_uv(const Strings& command);

// The program in it that is known to hide nvcc from the hook, or nothing.
std::string environment_clearer(const Strings& command);

// As in `make -C lib`, `--prefix=/opt/x` and `DESTDIR=/stage`. They are absolute.
Strings named_folders(const Strings& command);

// How to have everything compiled again: a line to paste after a colon, where the tool is known.
std::string way_to_rebuild(const Options& options);

} // namespace cuda_arch
