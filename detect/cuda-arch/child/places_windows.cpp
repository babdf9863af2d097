#include <filesystem>
#include <fstream>
#include <random>

#include "base/system.hpp"
#include "child/places.hpp"

namespace cuda_arch {
namespace {

namespace fs = std::filesystem;

std::string random_name() {
  std::random_device source;
  return std::to_string(source()) + std::to_string(source());
}

// Another run may have the file loaded, or be writing it too. Either way it has these bytes.
void put_whole(const fs::path& file, Text bytes) {
  const fs::path draft = file.string() + "." + random_name();
  std::error_code ignored;
  fs::create_directories(file.parent_path(), ignored);
  std::ofstream(draft, std::ios::binary) << bytes;
  if (holds_bytes(draft.string(), bytes))
    fs::rename(draft, file, ignored);
  fs::remove(draft, ignored);
}

} // namespace

// A user's profile is closed to other users.
std::string lasting_folder(const CarriedFiles& files, const CarriedLinks& /*links*/) {
  const std::string profile = system::variable("LOCALAPPDATA");
  const fs::path place = profile.empty() ? fs::temp_directory_path() : fs::path(profile);
  const fs::path folder = fs::absolute(place / "cuda-arch" / folder_name(files));
  for (const auto& [path, bytes] : files) {
    const std::string file = (folder / path).string();
    if (!holds_bytes(file, bytes))
      put_whole(file, bytes);
    if (!holds_bytes(file, bytes))
      throw Error("cannot write " + file +
                  ", which the command must load. Set LOCALAPPDATA to a folder of your own");
  }
  return folder.string();
}

RunFolder::RunFolder() {
  std::error_code failed;
  const fs::path made = fs::temp_directory_path(failed) / ("cuda-arch-" + random_name());
  if (failed || !fs::create_directory(made, failed))
    throw Error("cannot make a temporary folder. Set TEMP to a folder that you can write");
  folder = fs::absolute(made).string();
}

} // namespace cuda_arch
