#include "verdict/survey.hpp"

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <future>
#include <thread>

#include "base/system.hpp"
#include "binary/cpu.hpp"
#include "binary/dlls.hpp"
#include "binary/runtime.hpp"

namespace cuda_arch {
namespace {

namespace fs = std::filesystem;

struct Job {
  enum class Origin { named, folder, image_folder, library };

  Job(std::string file, Origin from) : path(std::move(file)), origin(from) {}
  bool in_folder() const { return origin == Origin::folder || origin == Origin::image_folder; }

  std::string path;
  Origin origin;
  std::string needed_by;
  // Known once it is read:
  bool is_host = false; // a program, library or object
  bool is_program = false;
  std::vector<File> files;
  std::vector<Unreadable> errors;
  std::vector<Unreadable> unread;
};

// What is asked of each file.
struct Task {
  const Gpus& gpus;
  Detail detail;
  bool with_hosts; // in folders and archives, files without device code count for their runtime
};

// Lists each file once, however many links lead to it. That also ends loops of links.
class Plan {
public:
  std::vector<Job> jobs;

  explicit Plan(Survey& into) : result(into) {}

  void add_file(const std::string& path) {
    if (is_new(path))
      jobs.emplace_back(path, Job::Origin::named);
  }

  void add_folder(const fs::path& folder) {
    // The wrappers of CUDA_ARCH_FORCE have links to the whole toolkit.
    const bool wrappers =
        folder.filename() == "force" && folder.parent_path().filename() == "CudaArchSelect";
    if (wrappers || !is_new(folder.string()))
      return;
    std::error_code error;
    std::vector<fs::directory_entry> entries;
    for (fs::directory_iterator each(folder, error), end; !error && each != end;
         each.increment(error))
      entries.push_back(*each);
    if (error)
      result.errors.push_back({folder.string(), error.message()});

    // A file is shown under its own name rather than a link's.
    const auto order = [&](const fs::directory_entry& entry) {
      return std::pair(entry.is_symlink(error), std::basic_string_view(entry.path().c_str()));
    };
    std::sort(entries.begin(), entries.end(),
              [&](const auto& a, const auto& b) { return order(a) < order(b); });
    const bool is_image = is_image_folder(folder.string());
    if (is_image)
      jobs.emplace_back(folder.string(), Job::Origin::image_folder);
    for (const fs::directory_entry& entry : entries) {
      if (is_image && entry.path().filename() == "blobs")
        continue;
      if (is_named_like_code(entry.path().filename().string()))
        shipped.emplace(lower(entry.path().filename().string()), entry.path().string());
      if (entry.is_directory(error))
        add_folder(entry.path());
      else if (entry.is_regular_file(error) && is_new(entry.path().string()))
        jobs.emplace_back(entry.path().string(), Job::Origin::folder);
    }
  }

  // Call it once the folders are read.
  void add_libraries_of_folders(const Skip& skip) {
    std::vector<Job> users;
    for (const Job& job : jobs)
      if (job.in_folder() && job.is_host) {
        hosts.insert(system::file_identity(job.path));
        if (!skip || !skip(job.path))
          users.emplace_back(job.path, job.origin).is_program = job.is_program;
      }
    for (const Job& user : users)
      add_libraries(user);
  }

  void add_libraries(const Job& user) {
    // A library in a folder may be an optional plug-in, and gets what its program has loaded. A
    // program there may have a launcher that tells it where its own libraries are.
    const bool is_plugin = user.in_folder() && !user.is_program;
    // The libraries of another system are not on this one.
    for (const Library& library :
         system::kWindows ? imported_dlls(user.path) : shared_libraries(user.path)) {
      if (!library.path.empty()) {
        if (!(is_plugin && is_shipped(library.name)) && is_new(library.path))
          jobs.emplace_back(library.path, Job::Origin::library).needed_by = library.needed_by;
      } else if (!is_plugin && !is_shipped(library.name) && missing.insert(library.name).second) {
        result.missing.push_back(library);
      }
    }
  }

private:
  Survey& result;
  std::set<std::string> seen;
  std::set<std::string> missing;
  std::set<std::string> hosts; // the identities of the files in folders that were read as such
  std::multimap<std::string, std::string> shipped; // the libraries in the folders, by name

  bool is_shipped(const std::string& name) const {
    const auto [first, last] = shipped.equal_range(lower(name));
    return std::any_of(first, last, [&](const auto& each) {
      return hosts.count(system::file_identity(each.second));
    });
  }

  bool is_new(const std::string& path) {
    const std::string identity = system::file_identity(path);
    return identity.empty() || seen.insert(identity).second;
  }
};

File without_code(const std::string& path, const Gpus& gpus) {
  File file;
  file.path = path;
  file.judgements.resize(gpus.size());
  return file;
}

template <typename Entry>
void drop(std::vector<Entry>& entries, const std::set<std::string>& paths) {
  const auto listed = [&](const Entry& entry) { return paths.count(entry.path) != 0; };
  entries.erase(std::remove_if(entries.begin(), entries.end(), listed), entries.end());
}

template <typename Entry>
void sort_by_path(std::vector<Entry>& entries) {
  std::stable_sort(entries.begin(), entries.end(),
                   [](const Entry& a, const Entry& b) { return a.path < b.path; });
}

File describe_file(const Binary& binary, const Job& job, const Task& task) {
  File file;
  file.path = binary.path;
  file.format = binary.format;
  file.needed_by = job.needed_by;
  file.fatbins = binary.fatbins.size();
  file.judgements = judge(binary, task.gpus, task.detail);
  for (const Fatbin& fatbin : binary.fatbins)
    for (const Image& image : fatbin.images) {
      ++file.images[image.code];
      file.sizes[image.code].stored += image.stored_size();
      file.sizes[image.code].unpacked += image.size;
    }
  file.as_data = !binary.fatbins.empty() && binary.fatbins.back().role == Role::data;
  file.named = job.origin == Job::Origin::named && binary.path == job.path;
  if (binary.format == Format::elf || binary.format == Format::pe)
    file.cpu = cpu_of(binary.source.peek(0, 4096));
  return file;
}

void run(Job& job, const Task& task) {
  Visitor visitor;
  visitor.failed = [&](const std::string& path, const std::string& cause) {
    job.errors.push_back({path, cause});
  };
  visitor.unread = [&](const std::string& path, const std::string& cause, bool likely_code) {
    job.unread.push_back({path, cause, likely_code});
  };
  visitor.replaced = [&](const std::set<std::string>& paths) {
    drop(job.files, paths);
    drop(job.errors, paths);
    drop(job.unread, paths);
  };
  visitor.found = [&](const Binary& binary) {
    const bool is_asked_for = !job.in_folder() && binary.path == job.path;
    if (task.with_hosts && binary.path == job.path) {
      job.is_host = binary.format == Format::elf || binary.format == Format::pe;
      job.is_program = is_program(binary);
    }
    if (binary.fatbins.empty() && !is_asked_for && !task.with_hosts)
      return;
    File file = describe_file(binary, job, task);
    const auto has_runtime = [](const Judgement& each) {
      return each.driver || !each.problems.empty();
    };
    if (file.fatbins || is_asked_for ||
        std::any_of(file.judgements.begin(), file.judgements.end(), has_runtime))
      job.files.push_back(std::move(file));
  };

  bool is_archive = job.origin == Job::Origin::image_folder;
  try {
    if (is_archive) {
      scan_image_folder(job.path, visitor);
    } else {
      const Source source = Source::open(job.path);
      scan(job.path, source, !job.in_folder(), visitor);
      is_archive = !job.errors.empty() && packing_of(source.peek(0, 4096));
    }
  } catch (const std::bad_alloc&) {
    visitor.failed(job.path, "there is not enough memory to read it");
  } catch (const Error& error) { // it cannot be opened
    if (job.in_folder() && is_named_like_data(job.path) && !is_named_like_package(job.path))
      visitor.unread(job.path, error.what(), is_named_like_archive(job.path));
    else
      visitor.failed(job.path, error.what());
  }
  for (Unreadable& error : job.errors)
    error.in_found_archive = is_archive && job.in_folder();
  sort_by_path(job.files);
  sort_by_path(job.errors);
  sort_by_path(job.unread);
  if (!job.in_folder() && job.files.empty() && job.errors.empty() && job.unread.empty())
    job.files.push_back(without_code(job.path, task.gpus));
}

void run_all(std::vector<Job>& jobs, size_t first, const Task& task, const Progress& progress) {
  std::atomic<size_t> next = first;
  std::atomic<size_t> done = first;
  const auto work = [&] {
    for (size_t index = next++; index < jobs.size(); index = next++, ++done)
      run(jobs[index], task);
  };
  // Each may hold an archive's member in memory, so more cores do not mean more threads.
  const size_t threads = std::clamp(std::thread::hardware_concurrency(), 1U, 8U);
  std::vector<std::future<void>> workers(std::min(threads, jobs.size() - first));
  for (std::future<void>& worker : workers)
    worker = std::async(std::launch::async, work);
  for (std::future<void>& worker : workers) {
    while (worker.wait_for(std::chrono::milliseconds(250)) != std::future_status::ready)
      progress(done, jobs.size());
    worker.get();
  }
}

void gather(Survey& result, std::vector<Job> jobs) {
  for (Job& job : jobs) {
    std::move(job.files.begin(), job.files.end(), std::back_inserter(result.files));
    result.errors.insert(result.errors.end(), job.errors.begin(), job.errors.end());
    result.unread.insert(result.unread.end(), job.unread.begin(), job.unread.end());
  }
}

Survey read_found(const Strings& paths, const Task& task, const Progress& progress) {
  std::vector<Job> jobs;
  jobs.reserve(paths.size());
  for (const std::string& path : paths)
    jobs.emplace_back(path, Job::Origin::folder);
  run_all(jobs, 0, task, progress);
  Survey result;
  result.gpus = task.gpus;
  gather(result, std::move(jobs));
  return result;
}

} // namespace

Survey survey(const Strings& paths, const Gpus& gpus, Follow follow, const Progress& progress,
              const Skip& skip) {
  Survey result;
  result.gpus = gpus;
  Strings files;
  Strings folders;
  for (const std::string& path : paths) {
    std::error_code ignored; // opening it will tell
    (fs::is_directory(path, ignored) ? folders : files).push_back(path);
  }

  // What the user named comes first: a file is held to the strictest of its roles.
  Plan plan(result);
  for (const std::string& path : files)
    plan.add_file(path);
  for (const std::string& path : folders)
    plan.add_folder(path);
  const bool follows = follow == Follow::libraries;
  const Task task{gpus, follows ? Detail::causes : Detail::verdicts, follows};
  if (follows)
    for (const std::string& path : files)
      plan.add_libraries(Job(path, Job::Origin::named));
  run_all(plan.jobs, 0, task, progress);

  const size_t read = plan.jobs.size();
  plan.add_libraries_of_folders(skip);
  run_all(plan.jobs, read, task, progress);

  gather(result, std::move(plan.jobs));
  for (const std::string& folder : folders) {
    const std::string start = (fs::path(folder) / "").generic_string();
    const auto inside = [&](const auto& file) {
      return starts_with(replace_all(file.path, "\\", "/"), start);
    };
    if (std::none_of(result.files.begin(), result.files.end(), inside) &&
        std::none_of(result.unread.begin(), result.unread.end(), inside) &&
        std::none_of(result.errors.begin(), result.errors.end(), inside))
      result.files.push_back(without_code(folder, gpus));
  }
  return result;
}

Survey survey_found(const Strings& paths, const Gpus& gpus, const Progress& progress) {
  return read_found(paths, {gpus, Detail::causes, /*with_hosts=*/false}, progress);
}

std::vector<File> with_newer_runtime(const Strings& paths, const Gpus& gpus,
                                     const Progress& progress) {
  if (std::none_of(gpus.begin(), gpus.end(), [](const Gpu& gpu) { return gpu.driver.cuda; }))
    return {};
  const auto fails = [](const Judgement& each) { return each.verdict == Verdict::fails; };
  std::vector<File> failing;
  for (File& file : read_found(paths, {gpus, Detail::causes, /*with_hosts=*/true}, progress).files)
    if (std::any_of(file.judgements.begin(), file.judgements.end(), fails))
      failing.push_back(std::move(file));
  return failing;
}

} // namespace cuda_arch
