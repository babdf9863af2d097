#include "binary/scan.hpp"

#include <filesystem>

#include "binary/scanner.hpp"

namespace cuda_arch {

namespace fs = std::filesystem;

void scan(const std::string& path, const Source& source, bool named, const Visitor& visitor) {
  Scanner(visitor, named).read_file(path, source);
}

bool is_image_folder(const std::string& path) {
  std::error_code ignored;
  return fs::is_regular_file(fs::path(path) / "oci-layout", ignored) &&
         fs::is_regular_file(fs::path(path) / "index.json", ignored);
}

void scan_image_folder(const std::string& path, const Visitor& visitor) {
  const auto path_of = [&](const std::string& name) {
    return (fs::path(path) / name).generic_string();
  };
  std::set<std::string> names{"index.json"};
  std::error_code error; // the index tells what is then missing
  for (fs::recursive_directory_iterator each(path_of("blobs"), error), end; !error && each != end;
       each.increment(error))
    if (std::error_code ignored; each->is_regular_file(ignored))
      names.insert(each->path().lexically_relative(path).generic_string());

  SavedImages images;
  for (const std::string& name : names) {
    try {
      Scanner(visitor, false).read_file(path_of(name), Source::open(path_of(name)), &images, name);
    } catch (const Error& failure) {
      visitor.failed(path_of(name), failure.what());
    }
  }
  try {
    Scanner(visitor, false).conclude(images, path_of);
  } catch (const OverBudget& failure) {
    visitor.failed(path, failure.what());
  }
}

} // namespace cuda_arch
