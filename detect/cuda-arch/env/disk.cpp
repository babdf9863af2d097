#include "env/disk.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "base/limits.hpp"
#include "base/source.hpp"
#include "binary/fatbin.hpp"

namespace cuda_arch {
namespace {

Sort sort_of_extension(Text extension) {
  static const std::map<Text, Sort> known = [] {
    const std::map<Sort, Text> lists{
        {Sort::other,
         "py pyc pyi pyx pxd pxi typed h hh hpp hxx cuh inl inc ipp tcc c cc cpp cu f "
         "f90 cmake pc txt md rst html css js mjs ts map json yaml yml toml ini cfg xml "
         "csv tsv proto png jpg jpeg gif svg pdf ttf woff woff2 afm mo po npy npz mat "
         "wav pem pm pod tcl qml qm"},
        {Sort::packed, "zip whl jar tar tgz gz bz2 xz zst 7z deb rpm conda"},
        {Sort::library, "so pyd dll"},
        {Sort::device, "cubin fatbin ptx egg"},
        {Sort::linkable, "a lib o obj"}};
    std::map<Text, Sort> all;
    for (const auto& [sort, list] : lists)
      for (const Text word : words(list))
        all[word] = sort;
    return all;
  }();
  const auto found = known.find(extension);
  return found == known.end() ? Sort::unknown : found->second;
}

} // namespace

bool is_folder(const fs::path& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored);
}

bool is_file(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

fs::path resolved(const fs::path& path) {
  std::error_code error;
  const fs::path real = fs::weakly_canonical(fs::absolute(path, error), error);
  return error ? path : real;
}

std::string text_of(const fs::path& path) {
  if (!is_file(path))
    return {};
  const Source source = Source::open(path.string());
  if (source.size() > limit::kPackageList)
    throw Error("larger than the limit of " + std::to_string(limit::kPackageList / limit::kMiB) +
                " MiB");
  return source.all();
}

std::vector<fs::path> children(const fs::path& folder) {
  std::vector<fs::path> paths;
  std::error_code error;
  for (fs::directory_iterator each(folder, error), end; !error && each != end;
       each.increment(error))
    paths.push_back(each->path());
  std::sort(paths.begin(), paths.end());
  return paths;
}

Sort sort_of(Text path) {
  const std::string name = lower(path.substr(path.find_last_of("/\\") + 1));
  const size_t dot = name.rfind('.');
  if (dot == Text::npos)
    return Sort::unknown;
  const Sort sort = sort_of_extension(Text(name).substr(dot + 1));
  if (sort == Sort::unknown && !dotted_numbers(after(name, ".so.")).empty())
    return Sort::library;
  if (sort == Sort::packed && (contains(name, ".cubin.") || contains(name, ".fatbin.") ||
                               contains(name, ".ptx.") || contains(name, ".so.")))
    return Sort::device;
  return sort;
}

bool is_for_python(const std::string& python, Text path) {
  const Text tag = after(path.substr(path.rfind('/') + 1), ".cpython-");
  return python.empty() || tag.empty() ||
         tag.substr(0, tag.find_first_not_of("0123456789")) == replace_all(python, ".", "");
}

bool is_extension_module(Text path) {
  const Text name = path.substr(path.rfind('/') + 1);
  return contains(name, ".cpython-") || ends_with(name, ".abi3.so") || ends_with(name, ".pyd");
}

bool looks_binary(const std::string& path) {
  try {
    const std::string head = Source::open(path).peek(0, 16);
    return starts_with(head, "\177ELF") || starts_with(head, "MZ") || is_fatbin(head);
  } catch (const Error&) {
    return true; // so that the scan reports it
  }
}

void walk(const fs::path& folder, const Walker& walker) {
  std::set<fs::path> linked{resolved(folder)};
  for (std::vector<fs::path> left{folder}; !left.empty();) {
    const fs::path current = std::move(left.back());
    left.pop_back();
    std::error_code error;
    std::error_code ignored;
    for (fs::directory_iterator each(current, error), end; !error && each != end;
         each.increment(error)) {
      const fs::path& path = each->path();
      if (!each->is_directory(ignored))
        walker.file(path.generic_string());
      else if (walker.enters(path) &&
               (!each->is_symlink(ignored) || linked.insert(resolved(path)).second))
        left.push_back(path);
    }
    if (error)
      walker.failed(current.generic_string(), error.message());
  }
}

} // namespace cuda_arch
