// What the words of the user's command tell: which tool it is, and how that one builds afresh.
#pragma once

#include "options/options.hpp"

namespace cuda_arch {

// Whether any word, or its last part, matches a pattern; also within a line for a shell.
bool has_word(const Strings& command, const Strings& patterns);

// make, ninja and their like, which do nothing if no file has changed.
bool is_incremental_build(const Strings& command);
// As `make clean`, which nobody expects to leave a program.
bool builds_nothing(const Strings& command);

bool runs_pip(const Strings& command);
bool runs_uv(const Strings& command);
// Either of those, or setup.py.
bool installs_python(const Strings& command);

// The program in it that is known to hide nvcc from the hook, or nothing.
std::string environment_clearer(const Strings& command);

// As in `make -C lib`, `--prefix=/opt/x` and `DESTDIR=/stage`. They are absolute.
Strings named_folders(const Strings& command);

// Where the build lies: the folders that it names, as with -C or --build, or else the working one.
Strings build_folders(const Strings& command);

// How to have everything compiled again, with a line to paste where the tool is known. `stale` is
// the absolute path of a file that needs it, if any is known.
std::string way_to_rebuild(const Options& options, const std::string& stale = "");

} // namespace cuda_arch
