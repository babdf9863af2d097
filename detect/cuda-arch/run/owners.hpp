// The package that a file belongs to, and what `env` makes of it.
#pragma once

#include "env/environment.hpp"
#include "run/processes.hpp"

namespace cuda_arch {

struct Owner {
  std::string package;      // empty if the file only lies in an environment
  bool is_optional = false; // the package passes `env`, although the file does not load
  bool is_excused = false;  // and is known to be built so on purpose
  Strings remedies;
};

// Reads each environment once, and only when it is asked about a file.
class Owners {
public:
  // `program` is that of the command, which may be an environment's Python.
  explicit Owners(std::string program) : command(std::move(program)) {}

  // `problem` may be null, and there are then no remedies.
  Owner find(const std::string& path, const Process* user, const Gpu& gpu, const Problem* problem);

private:
  std::string command;
  std::map<std::pair<std::optional<std::string>, int>, std::optional<Environment>> judged;
  std::map<std::optional<std::string>, std::set<std::string>> listed;

  const std::set<std::string>& files_of(const std::optional<std::string>& prefix);
  const std::optional<Environment>& judge(const std::optional<std::string>& prefix, const Gpu& gpu);
};

} // namespace cuda_arch
