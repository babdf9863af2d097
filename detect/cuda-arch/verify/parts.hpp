// Telling which of a binary's fatbins came from an archive or object. The linker copies them as
// they are, so they can be known by their bytes.
#pragma once

#include <map>

#include "binary/scan.hpp"

namespace cuda_arch {

// The fatbins of some files, each with the archive's member that has it.
using Parts = std::multimap<std::string, std::string>;

// Calls `found` for the binary at a path. A file that cannot be read has none.
void with_binary(const std::string& path, const std::function<void(const Binary&)>& found);

void add_parts(Parts& parts, const std::string& path);

// The binary without the fatbins of `parts`. Each of those accounts for at most one.
Binary without_parts(const Binary& binary, const Parts& parts);

// The members of `parts` that hold one of the fatbins.
Strings members_among(const Fatbins& fatbins, const Parts& parts);

} // namespace cuda_arch
