// Where we put files for the processes under a command.
#pragma once

#include <map>

#include "base/text.hpp"

namespace cuda_arch {

// Their bytes by their relative paths. Carry.cmake puts a library's bytes into the program.
using CarriedFiles = std::map<std::string, Text>;
// The targets of symbolic links, likewise. Only Linux has them.
using CarriedLinks = std::map<std::string, std::string>;

// The absolute path of a folder that holds the files, and from which libraries can be loaded. It is
// named for its contents and never removed, as a server may outlive the command that started it.
// No other user can write there. On Linux the path suits LD_PRELOAD: it has no space, colon or $.
// Throws if there is no such place.
std::string lasting_folder(const CarriedFiles& files, const CarriedLinks& links = {});

// What the systems' versions of that share.
std::string folder_name(const CarriedFiles& files);
bool holds_bytes(const std::string& file, Text bytes);

// A new folder that only this user can enter. It goes, with all that is in it, when this does.
class RunFolder {
public:
  RunFolder();
  RunFolder(const RunFolder&) = delete;
  RunFolder& operator=(const RunFolder&) = delete;
  ~RunFolder();

  // It is absolute.
  const std::string& path() const { return folder; }

private:
  std::string folder;
};

} // namespace cuda_arch
