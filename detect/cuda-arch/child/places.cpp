#include "child/places.hpp"

#include <filesystem>
#include <fstream>

namespace cuda_arch {

namespace fs = std::filesystem;

bool holds_bytes(const std::string& file, Text bytes) {
  std::string found(bytes.size() + 1, '\0');
  std::ifstream stream(fs::path(file), std::ios::binary);
  stream.read(found.data(), static_cast<std::streamsize>(found.size()));
  return Text(found.data(), static_cast<size_t>(stream.gcount())) == bytes;
}

std::string folder_name(const CarriedFiles& files) {
  size_t hash = 0;
  for (const auto& [path, bytes] : files)
    hash = (hash * 31 + std::hash<Text>()(path)) * 31 + std::hash<Text>()(bytes);
  return std::to_string(hash);
}

RunFolder::~RunFolder() {
  std::error_code ignored;
  fs::remove_all(folder, ignored);
}

} // namespace cuda_arch
