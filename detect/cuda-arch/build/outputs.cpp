#include "build/outputs.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <thread>

#include "../force/system.hpp"
#include "base/system.hpp"
#include "binary/format.hpp"
#include "build/words.hpp"
#include "child/child.hpp"
#include "env/disk.hpp"
#include "env/metadata.hpp"
#include "verdict/vendor.hpp"

namespace cuda_arch {
namespace {

// The working folder may be a home on a network, with millions of files.
constexpr std::chrono::seconds kLongestSearch(10);
constexpr size_t kOldFilesRead = 64;

Moment as_moment(const timespec& time) {
  return std::chrono::seconds(time.tv_sec) + Moment(time.tv_nsec);
}

Moment read_clock(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return as_moment(now);
}

// Old C libraries know nothing of statx, nor do some kernels and file systems.
std::optional<Moment> birth_of(const std::string& path) {
#if defined(SYS_statx)
  constexpr long kStatx = SYS_statx;
#elif defined(__x86_64__)
  constexpr long kStatx = 332;
#else
  constexpr long kStatx = 291;
#endif
  constexpr uint32_t kBirthMask = 0x800;
  constexpr size_t kBirthOffset = 80;
  std::string answer(256, '\0');
  if (syscall(kStatx, AT_FDCWD, path.c_str(), 0, kBirthMask, answer.data()) != 0 ||
      !(field<uint32_t>(answer, 0) & kBirthMask))
    return std::nullopt;
  return std::chrono::seconds(field<int64_t>(answer, kBirthOffset)) +
         Moment(field<uint32_t>(answer, kBirthOffset + 8));
}

// A wheel for the public may hold code for several toolkits, of which `cuda-arch env` knows.
bool is_public_wheel(Text tags) {
  return contains(tags, "manylinux");
}

bool is_own_wheel(const std::string& path) {
  return ends_with(path, ".whl") && !is_public_wheel(file_name(path));
}

bool is_never_compiled(Text path) {
  const Sort sort = sort_of(path);
  return sort == Sort::other || (sort == Sort::packed && !ends_with(path, ".whl"));
}

bool is_package_folder(Text name) {
  return is_one_of(name, {"site-packages", "dist-packages"});
}

bool is_compiler_test(Text path) {
  return contains(path, "/CMakeFiles/") || contains(path, "/meson-private/");
}

void sort_in(const std::string& path, Compiled& into) {
  if (is_own_wheel(path))
    into.linked.push_back(path);
  if (is_never_compiled(path))
    return;
  std::string head(4096, '\0');
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  const ssize_t size = read(file, head.data(), head.size());
  close(file);
  head.resize(static_cast<size_t>(std::max<ssize_t>(size, 0)));
  const std::optional<Format> format = format_of(head);
  constexpr size_t kType = 16;
  constexpr char kRelocatable = 1;
  if (format == Format::elf && head.size() > kType && head[kType] == kRelocatable)
    into.objects.push_back(path);
  else if (format && format != Format::pe && !is_compiler_test(path))
    (format == Format::elf || format == Format::static_archive ? into.linked : into.device)
        .push_back(path);
}

// Such as /tmp, where the new files are everyone's.
bool is_common_ground(const std::string& folder) {
  struct stat status{};
  return folder == "/" || (stat(folder.c_str(), &status) == 0 && (status.st_mode & S_ISVTX));
}

class OutputSearch {
public:
  // `places` are the folders in which nvcc worked. They are entered whatever they look like.
  OutputSearch(Moment command_start, std::set<std::string> places)
      : start(command_start), busy(std::move(places)) {}

  void add_tree(const std::string& folder) {
    struct stat status{};
    if (stat(folder.c_str(), &status) == 0 && S_ISDIR(status.st_mode) && !walk(folder, status))
      found.unfinished.push_back(folder);
  }

  // Of nvcc or a linker.
  void add_output(const std::string& path) {
    struct stat status{};
    if (stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode)) {
      written.insert(path);
      made_here.insert(path);
    }
  }

  // Only the lists of what was installed are read, as an environment is large.
  void add_packages(const fs::path& folder) {
    if (seen.insert(system::file_identity(folder.string())).second)
      for (const fs::path& entry : children(folder))
        if (entry.extension() == ".dist-info")
          add_package(entry);
  }

  void add_environment(const fs::path& prefix) {
    for (const char* libraries : {"lib", "lib64"})
      for (const fs::path& python : children(prefix / libraries))
        if (starts_with(file_name(python), "python"))
          for (const char* packages : {"site-packages", "dist-packages"})
            add_packages(resolved(python / packages));
  }

  Outputs finish(const Strings& own_folders) {
    for (const std::string& path : written)
      if (made_here.count(path) || (!ready_made.count(path) && !is_nvidias(path)))
        sort_in(path, found.written);
    find_files_left(own_folders);
    return found;
  }

private:
  Moment start;
  std::set<std::string> busy;
  std::chrono::steady_clock::time_point deadline =
      std::chrono::steady_clock::now() + kLongestSearch;
  std::set<std::string> seen; // the identities of folders
  std::set<std::string> written;
  std::set<std::string> made_here;
  std::set<std::string> ready_made;
  std::vector<std::pair<Moment, std::string>> old_files;
  Outputs found;

  // Some file systems keep whole seconds.
  bool is_new(Moment stamp) const {
    using std::chrono::floor;
    return stamp >= (stamp == floor<std::chrono::seconds>(stamp)
                         ? floor<std::chrono::seconds>(start)
                         : start);
  }

  // `cp -p` keeps the time of modification, and chmod renews that of the last change.
  bool was_written(const std::string& path, const struct stat& status) const {
    return is_new(as_moment(status.st_ctim)) &&
           (is_new(as_moment(status.st_mtim)) || is_new(birth_of(path).value_or(start)));
  }

  bool leads_to_nvcc(const std::string& folder) const {
    const auto below = busy.lower_bound(folder + "/");
    return busy.count(folder) || (below != busy.end() && lies_in(*below, folder));
  }

  void add_package(const fs::path& info) {
    struct stat status{};
    if (stat((info / "RECORD").c_str(), &status) != 0 || !is_new(as_moment(status.st_ctim)))
      return;
    const bool is_public = is_public_wheel(force::read_file((info / "WHEEL").string()));
    if (is_public)
      add_once(found.downloaded, std::string(before(file_name(info), "-")));
    for (const Recorded& file : read_record(force::read_file((info / "RECORD").string())))
      (is_public ? ready_made : written)
          .insert((info.parent_path() / file.path).lexically_normal().string());
  }

  // Those in other folders than the command's are likely to be builds for other GPUs.
  void find_files_left(const Strings& own_folders) {
    std::set<fs::path> written_in;
    for (const Strings* paths : {&found.written.linked, &found.written.objects})
      for (const std::string& path : *paths)
        written_in.insert(fs::path(path).parent_path());
    const auto is_near = [&](const std::string& path) {
      const auto holds_it = [&](const std::string& folder) { return lies_in(path, folder); };
      if (!busy.empty())
        return written_in.count(fs::path(path).parent_path()) != 0;
      return std::any_of(own_folders.begin(), own_folders.end(), holds_it);
    };
    std::sort(old_files.rbegin(), old_files.rend());
    size_t objects = 0; // which must not crowd the programs out
    for (const auto& [changed, path] : old_files) {
      const bool is_object = ends_with(path, ".o");
      if ((is_object ? objects : found.left.linked.size()) < kOldFilesRead &&
          !written.count(path) && is_near(path) && !is_nvidias(path)) {
        sort_in(path, found.left);
        objects += is_object;
      }
    }
  }

  void visit(const std::string& path, const struct stat& status) {
    if (was_written(path, status)) {
      written.insert(path);
      return;
    }
    const bool is_linkable = sort_of(path) == Sort::linkable;
    if (is_linkable)
      found.old_objects.push_back(path);
    if (is_linkable || (status.st_mode & S_IXUSR) || ends_with(path, ".fatbin"))
      old_files.emplace_back(as_moment(status.st_mtim), path);
  }

  // Returns whether there was time.
  bool enter(const std::string& path, Text name, const struct stat& status, dev_t parent) {
    if (ends_with(name, ".dist-info"))
      add_package(path);
    if (leads_to_nvcc(path))
      return walk(path, status);
    if (is_package_folder(name))
      add_packages(path);
    else if (is_file(path + "/pyvenv.cfg") || is_folder(path + "/conda-meta"))
      add_environment(path);
    else if (status.st_dev == parent && !is_one_of(name, {".git", ".cache"}))
      return walk(path, status);
    return true;
  }

  bool walk(const std::string& folder, const struct stat& own) {
    if (!seen.insert(std::to_string(own.st_dev) + "/" + std::to_string(own.st_ino)).second)
      return true;
    const std::unique_ptr<DIR, int (*)(DIR*)> listing(opendir(folder.c_str()), closedir);
    const std::string prefix = folder == "/" ? folder : folder + "/";
    while (const dirent* entry = listing ? readdir(listing.get()) : nullptr) {
      const Text name = entry->d_name;
      struct stat status{};
      if (name == "." || name == ".." || (entry->d_type == DT_REG && is_never_compiled(name)) ||
          fstatat(dirfd(listing.get()), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0)
        continue;
      const std::string path = prefix + entry->d_name;
      if (S_ISREG(status.st_mode))
        visit(path, status);
      else if (S_ISLNK(status.st_mode) && is_folder(path) &&
               leads_to_nvcc(resolved(path).string()) && !lies_in(folder, resolved(path).string()))
        add_tree(resolved(path).string()); // as when build/ lies on a scratch disk
      else if (S_ISDIR(status.st_mode) && !enter(path, name, status, own.st_dev))
        return false;
      if (std::chrono::steady_clock::now() > deadline)
        return false;
    }
    return true;
  }
};

Strings python_prefixes(const Strings& command) {
  Strings prefixes{"/usr/local", system::variable("HOME") + "/.local"};
  for (const char* variable : {"VIRTUAL_ENV", "CONDA_PREFIX"})
    if (const std::string prefix = system::variable(variable); !prefix.empty())
      prefixes.push_back(prefix);
  for (const std::string& word : command)
    if (const std::string name = file_name(word);
        starts_with(name, "pip") || starts_with(name, "python"))
      if (const fs::path program = find_program(word); !program.empty())
        prefixes.push_back(resolved(program.parent_path()).parent_path().string());
  return prefixes;
}

} // namespace

Moment current_moment() {
  return read_clock(CLOCK_REALTIME);
}

void wait_for_later_stamps(Moment moment) {
  while (read_clock(CLOCK_REALTIME_COARSE) < moment) // which stamps files, and lags by a tick
    std::this_thread::sleep_for(std::chrono::microseconds(500));
}

bool lies_in(Text path, Text folder) {
  return starts_with(path, folder) &&
         (path.size() == folder.size() || folder == "/" || path[folder.size()] == '/');
}

Outputs find_outputs(const Strings& command, const Journal& journal, Moment start) {
  const std::vector<NvccCall>& calls = journal.calls;
  std::set<std::string> places;
  for (const NvccCall& call : calls) {
    places.insert(call.folders.begin(), call.folders.end());
    if (!call.output.empty())
      places.insert(fs::path(call.output).parent_path().string());
  }
  OutputSearch search(start, places);
  // These are known without a clock, which on a file server may differ from ours.
  for (const NvccCall& call : calls)
    search.add_output(call.output);
  for (const std::string& path : journal.linked)
    search.add_output(path);
  for (const std::string& prefix : python_prefixes(command))
    search.add_environment(prefix);

  // The innermost come first, as time may run out.
  Strings folders(places.rbegin(), places.rend());
  const Strings named = named_folders(command);
  folders.insert(folders.end(), named.begin(), named.end());
  for (const std::string& folder : folders)
    if (!is_common_ground(folder))
      search.add_tree(folder);
  const Strings own = build_folders(command);
  for (const std::string& folder : own)
    search.add_tree(folder);
  return search.finish(own);
}

} // namespace cuda_arch
