#include "verdict/survey.hpp"

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <future>
#include <thread>

#include "base/system.hpp"
#include "binary/dlls.hpp"
#include "verdict/cpu.hpp"

namespace cuda_arch {
namespace {

namespace fs = std::filesystem;

struct Job {
  std::string path;
  bool in_folder = false;
  std::string needed_by;
  std::vector<File> files;
  std::vector<Unreadable> errors;
  std::vector<Unreadable> unread;
};

// Lists each file once, however many links lead to it. That also ends loops of links.
class Plan {
public:
  std::vector<Job> jobs;

  explicit Plan(Survey& into) : result(into) {}

  void add_file(const std::string& path) {
    if (is_new(path))
      jobs.push_back({path, false, "", {}, {}, {}});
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
    for (const fs::directory_entry& entry : entries) {
      if (entry.is_directory(error))
        add_folder(entry.path());
      else if (entry.is_regular_file(error) && is_new(entry.path().string()))
        jobs.push_back({entry.path().string(), true, "", {}, {}, {}});
    }
  }

  void add_libraries(const std::string& path) {
    // The libraries of another system are not on this one.
    for (const Library& library : system::kWindows ? imported_dlls(path) : shared_libraries(path)) {
      if (library.path.empty() && missing.insert(library.name).second)
        result.missing.push_back(library);
      else if (!library.path.empty() && is_new(library.path))
        jobs.push_back({library.path, false, library.needed_by, {}, {}, {}});
    }
  }

private:
  Survey& result;
  std::set<std::string> seen;
  std::set<std::string> missing;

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

void run(Job& job, const Gpus& gpus) {
  Visitor visitor;
  visitor.failed = [&](const std::string& path, const std::string& cause) {
    job.errors.push_back({path, cause});
  };
  visitor.unread = [&](const std::string& path, const std::string& cause) {
    job.unread.push_back({path, cause});
  };
  visitor.replaced = [&](const std::set<std::string>& paths) {
    drop(job.files, paths);
    drop(job.errors, paths);
    drop(job.unread, paths);
  };
  visitor.found = [&](const Binary& binary) {
    if (binary.fatbins.empty() && (job.in_folder || binary.path != job.path))
      return;
    File file;
    file.path = binary.path;
    file.format = binary.format;
    file.needed_by = job.needed_by;
    file.fatbins = binary.fatbins.size();
    file.judgements = judge(binary, gpus);
    for (const Fatbin& fatbin : binary.fatbins)
      for (const Image& image : fatbin.images) {
        ++file.images[image.code];
        file.sizes[image.code].stored += image.stored_size();
        file.sizes[image.code].unpacked += image.size;
      }
    file.as_data = !binary.fatbins.empty() && binary.fatbins.back().role == Role::data;
    file.named = !job.in_folder && job.needed_by.empty() && binary.path == job.path;
    if (binary.format == Format::elf || binary.format == Format::pe)
      file.cpu = cpu_of(binary.source.peek(0, 4096));
    job.files.push_back(std::move(file));
  };

  try {
    scan(job.path, Source::open(job.path), !job.in_folder, visitor);
  } catch (const std::bad_alloc&) {
    visitor.failed(job.path, "there is not enough memory to read it");
  } catch (const Error& error) { // it cannot be opened
    const bool data =
        job.in_folder && is_named_like_data(job.path) && !is_named_like_package(job.path);
    (data ? visitor.unread : visitor.failed)(job.path, error.what());
  }
  sort_by_path(job.files);
  sort_by_path(job.errors);
  sort_by_path(job.unread);
  if (!job.in_folder && job.files.empty() && job.errors.empty())
    job.files.push_back(without_code(job.path, gpus));
}

void run_all(std::vector<Job>& jobs, const Gpus& gpus, const Progress& progress) {
  std::atomic<size_t> next = 0;
  std::atomic<size_t> done = 0;
  const auto work = [&] {
    for (size_t index = next++; index < jobs.size(); index = next++, ++done)
      run(jobs[index], gpus);
  };
  // Each may hold an archive's member in memory, so more cores do not mean more threads.
  const size_t threads = std::clamp(std::thread::hardware_concurrency(), 1U, 8U);
  std::vector<std::future<void>> workers(std::min(threads, jobs.size()));
  for (std::future<void>& worker : workers)
    worker = std::async(std::launch::async, work);
  for (std::future<void>& worker : workers) {
    while (worker.wait_for(std::chrono::milliseconds(250)) != std::future_status::ready)
      progress(done, jobs.size());
    worker.get();
  }
}

void gather(Survey& result, const std::vector<Job>& jobs) {
  for (const Job& job : jobs) {
    result.files.insert(result.files.end(), job.files.begin(), job.files.end());
    result.errors.insert(result.errors.end(), job.errors.begin(), job.errors.end());
    result.unread.insert(result.unread.end(), job.unread.begin(), job.unread.end());
  }
}

} // namespace

bool File::predates(const Gpu& gpu) const {
  bool older = false;
  for (const auto& [code, count] : images) {
    if (code.kind == Kind::sass && (code.capability > gpu.capability || fits(code, gpu.capability)))
      return false;
    older = older || code.kind == Kind::sass;
  }
  return older;
}

bool Survey::refuses(const File& file, const Judgement& judgement) const {
  return judgement.verdict == Verdict::fails || (judgement.incomplete && !allow_partial) ||
         (judgement.verdict == Verdict::partial && strict && file.needed_by.empty());
}

bool Survey::doubts_unread() const {
  const auto has_code = [](const File& file) { return file.fatbins != 0; };
  return !unread.empty() && (strict || std::none_of(files.begin(), files.end(), has_code));
}

int Survey::exit_code() const {
  if (!errors.empty())
    return 2;
  for (const File& file : files)
    for (const Judgement& judgement : file.judgements)
      if (refuses(file, judgement))
        return 1;
  if (doubts_unread())
    return 2;
  if (!without_code.empty())
    return 1;
  const auto harmless = [](const Library& library) { return is_system_library(library.name); };
  return std::all_of(missing.begin(), missing.end(), harmless) ? 0 : 2;
}

Survey survey(const Strings& paths, const Gpus& gpus, Follow follow, const Progress& progress) {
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
  if (follow == Follow::libraries)
    for (const std::string& path : files)
      plan.add_libraries(path);
  run_all(plan.jobs, gpus, progress);

  gather(result, plan.jobs);
  for (const std::string& folder : folders) {
    const auto inside = [&](const File& file) {
      return starts_with(file.path, (fs::path(folder) / "").string());
    };
    if (std::none_of(result.files.begin(), result.files.end(), inside))
      result.files.push_back(without_code(folder, gpus));
  }
  return result;
}

Survey survey_found(const Strings& paths, const Gpus& gpus, const Progress& progress) {
  std::vector<Job> jobs(paths.size());
  for (size_t i = 0; i < paths.size(); ++i) {
    jobs[i].path = paths[i];
    jobs[i].in_folder = true;
  }
  run_all(jobs, gpus, progress);
  Survey result;
  result.gpus = gpus;
  gather(result, jobs);
  return result;
}

} // namespace cuda_arch
