#include "child/child.hpp"

#include <filesystem>

#include "base/system.hpp"

namespace cuda_arch {

Ending Ending::with_fault(bool found) const {
  return {code == 0 && found ? 1 : code, signal};
}

Ending Child::wait() {
  while (true)
    if (const std::optional<Ending> ended = wait_for(std::chrono::hours(1)))
      return *ended;
}

std::string find_program(const std::string& word) {
  namespace fs = std::filesystem;
  const bool has_folder = fs::path(word).has_parent_path();
  const std::string search = (system::kWindows ? ".;" : "") + system::variable("PATH");
  Strings names{word};
  if (system::kWindows) // where a file without an extension is a script for another system
    names = {fs::path(word).has_extension() ? word : word + ".com", word + ".exe", word + ".bat",
             word + ".cmd"};
  for (const Text folder : split(has_folder ? Text() : search, system::kWindows ? ';' : ':'))
    for (const std::string& name : names) {
      const fs::path file = fs::path(system::kWindows ? trim(folder, "\"") : folder) / name;
      std::error_code ignored;
      const fs::file_status status = fs::status(file, ignored);
      const fs::perms runnable =
          fs::perms::owner_exec | fs::perms::group_exec | fs::perms::others_exec;
      if (fs::is_regular_file(status) &&
          (system::kWindows || (status.permissions() & runnable) != fs::perms::none))
        return file.string();
    }
  return {};
}

} // namespace cuda_arch
