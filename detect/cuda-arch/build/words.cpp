#include "build/words.hpp"

#include "base/glob.hpp"
#include "base/system.hpp"
#include "base/terminal.hpp"
#include "env/disk.hpp"

namespace cuda_arch {
namespace {

std::string shell_line(const Strings& command) {
  Strings quoted;
  for (const std::string& word : command)
    quoted.push_back(shell_word(word));
  return join(quoted, " ");
}

std::string under_build(const Options& options, const Strings& command) {
  Strings line{"cuda-arch", "build"};
  for (const std::string& gpu : options.gpus)
    line.insert(line.end(), {"--gpu", gpu});
  if (options.driver)
    line.insert(line.end(), {"--driver", *options.driver});
  for (const std::string& machine : options.machines)
    line.insert(line.end(), {"--machine", machine});
  line.emplace_back("--");
  line.insert(line.end(), command.begin(), command.end());
  return shell_line(line);
}

Strings with_word(Strings command, long position, const char* word) {
  if (!std::count(command.begin(), command.end(), word))
    command.emplace(command.begin() + position, word);
  return command;
}

// The nearest folder, from this one upward, that has such a file; or nothing.
fs::path folder_with(const char* name, fs::path folder) {
  for (; folder != folder.parent_path(); folder = folder.parent_path())
    if (is_file(folder / name))
      return folder;
  return {};
}

// The same tool in the same folder, with other arguments.
Strings in_same_folder(const Strings& command, const Strings& before, const Strings& after) {
  Strings other{command.front()};
  other.insert(other.end(), before.begin(), before.end());
  for (size_t i = 1; i < command.size(); ++i)
    if (starts_with(command[i], "-C") || starts_with(command[i], "--directory") ||
        is_one_of(command[i - 1], {"-C", "--directory"}))
      other.push_back(command[i]);
  other.insert(other.end(), after.begin(), after.end());
  return other;
}

// There, `make -B` would run configure again and again.
bool is_autotools(const Strings& command) {
  return !folder_with("config.status", build_folders(command).front()).empty();
}

// A build within the build, such as an ExternalProject, is not cleaned with it.
std::string clean_inner_build(const Strings& command, const std::string& stale) {
  const fs::path inner = folder_with("CMakeCache.txt", stale);
  const bool is_outer = is_incremental_build(command) &&
                        inner == folder_with("CMakeCache.txt", build_folders(command).front());
  if (inner.empty() || is_outer)
    return "";
  return shell_line({"cmake", "--build", shown_path(inner.string()), "--target", "clean"}) + " && ";
}

// setuptools keeps its objects in the project, and pip's isolation does not change that.
std::string way_for_python(const Strings& command) {
  for (const std::string& folder : build_folders(command))
    if (is_folder(folder + "/build") &&
        (is_file(folder + "/setup.py") || is_file(folder + "/pyproject.toml")))
      return "delete the folder " + shown_path(folder + "/build") + ", and run this again";
  return "install it from source, with no build/ folder left from an earlier build";
}

} // namespace

bool has_word(const Strings& command, const Strings& patterns) {
  for (const std::string& argument : command)
    for (const Text word : words(argument))
      if (matches_any(patterns, word) || matches_any(patterns, file_name(word)))
        return true;
  return false;
}

bool is_incremental_build(const Strings& command) {
  const std::string tool = file_name(command.front());
  const std::string action = command.size() > 1 ? command[1] : "";
  return is_one_of(tool, {"make", "gmake", "ninja"}) ||
         is_one_of(tool + " " + action, {"cmake --build", "meson compile", "cargo build"});
}

bool builds_nothing(const Strings& command) {
  return has_word(command, {"*clean", "clean*", "uninstall", "help", "--help", "--version", "-n",
                            "--dry-run", "doc", "docs"});
}

bool runs_pip(const Strings& command) {
  return has_word(command, {"pip", "pip3*", "-mpip", "pipx"}) && !runs_uv(command);
}

bool runs_uv(const Strings& command) {
  return has_word(command, {"uv", "uvx"});
}

bool installs_python(const Strings& command) {
  return runs_pip(command) || runs_uv(command) || has_word(command, {"setup.py"});
}

std::string environment_clearer(const Strings& command) {
  for (const char* name : {"sudo", "scons", "bazel", "bazelisk", "docker", "podman", "ssh"})
    if (has_word(command, {name}))
      return name;
  return contains(join(command, " "), "env -i") ? "env -i" : "";
}

Strings named_folders(const Strings& command) {
  Strings folders;
  for (const std::string& word : command) {
    const Text value = contains(word, "=") ? after(word, "=") : Text(word);
    const Text path = starts_with(value, "-C") ? value.substr(2) : value;
    if (!path.empty() && is_folder(path))
      folders.push_back(resolved(path).string());
  }
  return folders;
}

Strings build_folders(const Strings& command) {
  const bool names_them =
      has_word(command, {"-C*", "--directory*", "--build"}) || installs_python(command);
  const Strings named = names_them ? named_folders(command) : Strings();
  return named.empty() ? Strings{resolved(".").string()} : named;
}

std::string way_to_rebuild(const Options& options, const std::string& stale) {
  const Strings& command = options.command;
  const std::string tool = file_name(command.front());
  const std::string action = command.size() > 1 ? command[1] : "";
  const bool is_make = is_one_of(tool, {"make", "gmake"});
  const std::string inner = clean_inner_build(command, stale);
  const auto paste = [&](const std::string& line) { return "build afresh: " + inner + line; };
  const auto clean_with = [&](const Strings& before, const Strings& after) {
    return paste(shell_line(in_same_folder(command, before, after)) + " && " +
                 under_build(options, command));
  };
  if (is_make && !is_autotools(command))
    return paste(under_build(options, with_word(command, 1, "-B")));
  if (tool == "cmake" && action == "--build" && command.size() > 2 && !starts_with(command[2], "-"))
    return paste(under_build(options, with_word(command, 3, "--clean-first")));
  if (is_make || tool == "cargo")
    return clean_with({}, {"clean"});
  if (tool == "ninja")
    return clean_with({}, {"-t", "clean"});
  if (tool == "meson" && is_one_of(action, {"compile", "install", "test"}))
    return clean_with({"compile", "--clean"}, {});
  if (installs_python(command))
    return way_for_python(command);
  return inner.empty() ? "clean the build, and run this again"
                       : paste(under_build(options, command));
}

} // namespace cuda_arch
