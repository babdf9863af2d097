// The options files of a command, on disk.
#pragma once

#include "stripper.hpp"
#include "system.hpp"

namespace cuda_arch {
namespace force {

// Copies are named for their text, so parallel compiles can share them and none needs removing.
struct FilesOnDisk : Files {
  std::string folder; // for the copies; it ends in a slash

  std::string read(const std::string& path) override { return read_file(path); }

  std::string store(const std::string& text) override {
    unsigned long long hash = 0xcbf29ce484222325; // FNV-1a
    for (const char letter : text)
      hash = (hash ^ static_cast<unsigned char>(letter)) * 0x100000001b3;
    const std::string path = folder + "options-" + std::to_string(hash);
    const std::string draft = path + "." + std::to_string(process_id());
    if (!write_file(draft, text) || !replace_file(draft, path))
      fail("Cannot write " + path, "make room in that folder, and let this user write there");
    return path;
  }
};

} // namespace force
} // namespace cuda_arch
