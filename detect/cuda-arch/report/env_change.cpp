#include "report/env_change.hpp"

#include "base/system.hpp"
#include "report/terminal.hpp"

namespace cuda_arch {
namespace {

constexpr Text kInNames = "abcdefghijklmnopqrstuvwxyz0123456789-";

bool is_sound(const Wanted& wanted) {
  const auto only = [](Text text, Text more) {
    return text.find_first_not_of(std::string(kInNames) + std::string(more)) == Text::npos;
  };
  return !wanted.name.empty() && wanted.name.front() != '-' && only(wanted.name, "[]._") &&
         only(wanted.bound, "=<>~,.*+");
}

bool is_sound(const Change& change) {
  const auto is_name = [](const std::string& name) { return is_sound(Wanted{name, ""}); };
  const auto is_wanted = [](const Wanted& wanted) { return is_sound(wanted); };
  return std::all_of(change.wanted.begin(), change.wanted.end(), is_wanted) &&
         std::all_of(change.removed.begin(), change.removed.end(), is_name) &&
         std::all_of(change.damaged.begin(), change.damaged.end(), is_name) &&
         std::all_of(change.colliding.begin(), change.colliding.end(), is_name);
}

// Each after `lead`. Double quotes suit every shell, also on Windows.
std::string arguments(const std::vector<Wanted>& all, const std::string& lead = " ") {
  std::string text;
  for (const Wanted& wanted : all) {
    const std::string word = wanted.name + wanted.bound;
    const char* quote = word.find_first_of("[<>~,*") == Text::npos ? "" : "\"";
    text.append(lead).append(quote).append(word).append(quote);
  }
  return text;
}

std::string arguments(const Strings& names, const std::string& lead = " ") {
  return names.empty() ? "" : lead + join(names, lead);
}

// The two halves of a command. Either may have nothing to do.
std::string chain(const std::string& remove, const Strings& removed, const std::string& install,
                  const Change& change) {
  const std::string first = removed.empty() ? "" : remove + arguments(removed);
  return change.wanted.empty() ? first : first + (first.empty() ? "" : " && ") + install;
}

// The Python of an environment that is not active, to which a bare command would not apply.
std::string other_python(const fs::path& prefix) {
  for (const char* name : {"bin/python", "Scripts/python.exe", "python.exe"})
    if (!prefix.empty() && !is_active(prefix) && is_file(prefix / name))
      return shell_word((prefix / name).generic_string());
  return {};
}

// pip and uv differ only in the option to install again.
std::string flags_for(const Change& change, const std::string& again) {
  if (change.kind == Change::Kind::reinstall)
    return again + " --no-deps";
  return change.kind == Change::Kind::upgrade ? " --upgrade" : "";
}

std::string for_pip(const Change& change, const fs::path& prefix) {
  const std::string python = other_python(prefix);
  const std::string pip = python.empty() ? "pip" : python + " -m pip";
  const std::string flags = flags_for(change, " --force-reinstall");
  Strings removed = change.removed;
  removed.insert(removed.end(), change.damaged.begin(), change.damaged.end());
  return chain(pip + " uninstall -y", removed, pip + " install" + flags + arguments(change.wanted),
               change);
}

std::string python_option(const fs::path& prefix) {
  const std::string python = other_python(prefix);
  return python.empty() ? "" : " --python " + python;
}

std::string for_uv(const Change& change, const fs::path& prefix) {
  const std::string where = python_option(prefix);
  const std::string flags = flags_for(change, " --reinstall");
  return chain("uv pip uninstall" + where, change.removed,
               "uv pip install" + flags + arguments(change.wanted) +
                   arguments(change.damaged, " --reinstall-package ") + where,
               change);
}

// The folder whose uv.lock governs the environment, or nothing.
fs::path uv_project(const fs::path& prefix) {
  const std::string named = system::variable("UV_PROJECT_ENVIRONMENT");
  if (!named.empty() && resolved(named) == prefix && is_file("uv.lock"))
    return resolved(".");
  const bool locked = prefix.filename() == ".venv" && is_file(prefix.parent_path() / "uv.lock");
  return locked ? prefix.parent_path() : fs::path();
}

// `uv run` undoes whatever the project's files do not say.
std::string for_uv_project(const Change& change, const fs::path& project, const fs::path& prefix) {
  const std::string where =
      project == resolved(".") ? "" : " --project " + shell_word(project.generic_string());
  // Only what the project itself asks for can be removed; the rest goes with it.
  const std::string text = text_of(project / "pyproject.toml");
  Strings unwanted = change.removed;
  for (const Wanted& wanted : change.wanted)
    if (contains(wanted.name, "[")) // `uv add` would keep the extras that it has now
      unwanted.emplace_back(before(wanted.name, "["));
  Strings removed;
  for (const std::string& name : unwanted)
    if (mentions_requirement(text, name))
      removed.push_back(name);
  Strings damaged = change.damaged;
  std::string install = "uv add" + arguments(change.wanted);
  if (change.kind == Change::Kind::reinstall || change.kind == Change::Kind::restore) {
    install = "uv sync --inexact";
    for (const Wanted& wanted : change.wanted)
      damaged.push_back(wanted.name);
  }
  // Left there, the next `uv sync` would remove them, and the new packages' files with them.
  if (!change.colliding.empty())
    install =
        "uv pip uninstall" + arguments(change.colliding) + python_option(prefix) + " && " + install;
  return chain("uv remove" + where, removed,
               install + arguments(damaged, " --reinstall-package ") + where, change);
}

std::string for_conda(const Change& change, const fs::path& prefix) {
  const std::string where = is_active(prefix) ? "" : " -p " + shell_word(prefix.generic_string());
  const char* flags =
      change.kind == Change::Kind::reinstall ? " --force-reinstall" : " -c conda-forge";
  return chain("conda remove" + where, change.removed,
               std::string("conda install") + flags + arguments(change.wanted) + where, change);
}

} // namespace

std::string instruction(const Change& change, const Package& package, const Layout& layout) {
  if (!is_sound(change))
    return {};
  const bool is_overlay = !layout.extended.empty();
  const fs::path& own = layout.isolated ? layout.prefix : package.prefix;
  const fs::path& prefix = is_overlay ? layout.extended : own;
  if (is_overlay && !package.prefix.empty() && package.prefix != prefix) // it came by --with
    return change.wanted.empty() ? "" : "Give `uv run`:" + arguments(change.wanted, " --with ");

  std::string lead = "In this environment, run: ";
  std::string command;
  if (package.installer == Installer::conda) {
    command = for_conda(change, prefix);
  } else if (const fs::path project = uv_project(prefix); !project.empty()) {
    command = for_uv_project(change, project, prefix);
    if (change.kind == Change::Kind::install && has_local_version(package))
      lead = "Take the index that it came from out of pyproject.toml, and run: ";
  } else {
    command = package.installer == Installer::uv ? for_uv(change, prefix) : for_pip(change, prefix);
  }
  return command.empty() ? "" : lead + command;
}

} // namespace cuda_arch
