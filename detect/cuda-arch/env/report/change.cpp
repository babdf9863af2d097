#include "env/report/change.hpp"

#include "base/system.hpp"
#include "base/terminal.hpp"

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

std::string to_run(const std::string& command) {
  return command.empty() ? "" : "In this environment, run: " + command;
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

// The option by which uv edits the one list that has these packages. None if that takes a person.
std::optional<std::string> list_option(Text pyproject, const Strings& names) {
  std::set<std::string> options;
  for (const std::string& name : names)
    for (const Mention& mention : read_mentions(pyproject, name)) {
      if (mention.has_marker || !is_sound(Wanted{lower(mention.key), ""}))
        return std::nullopt;
      if (mention.table == "project.optional-dependencies")
        options.insert(" --optional " + mention.key);
      else if (mention.table == "dependency-groups")
        options.insert(" --group " + mention.key);
      else if (mention.table == "project")
        options.insert("");
      else
        return std::nullopt;
    }
  if (options.size() > 1 || (options.empty() && contains(pyproject, "[tool.uv.workspace]")))
    return std::nullopt;
  return options.empty() ? "" : *options.begin();
}

// `uv run` undoes whatever the project's files do not say.
std::string for_uv_project(const Change& change, const Package& package, const fs::path& project,
                           const fs::path& prefix) {
  const std::string where =
      project == resolved(".") ? "" : " --project " + shell_word(project.generic_string());
  const std::string text = text_of(project / "pyproject.toml");
  const bool adds = change.kind == Change::Kind::install || change.kind == Change::Kind::upgrade;
  Strings unwanted = change.removed;
  Strings damaged = change.damaged;
  Strings edited = change.removed;
  for (const Wanted& wanted : change.wanted) {
    (adds ? edited : damaged).emplace_back(before(wanted.name, "["));
    if (contains(wanted.name, "[")) // `uv add` would keep the extras that it has now
      unwanted.push_back(edited.back());
  }
  // Only what the project itself asks for can be removed; the rest goes with it.
  const auto is_indirect = [&](const std::string& name) {
    return read_mentions(text, name).empty();
  };
  unwanted.erase(std::remove_if(unwanted.begin(), unwanted.end(), is_indirect), unwanted.end());

  const std::optional<std::string> list = list_option(text, edited);
  if (adds && !change.wanted.empty() && !list)
    return "Ask for" + arguments(change.wanted) +
           " in each list of pyproject.toml that has the old " +
           "ones, and sync as you do now with --reinstall added";
  std::string install =
      adds ? "uv add" + list.value_or("") + arguments(change.wanted) : "uv sync --inexact";
  // Left there, the next `uv sync` would remove them, and the new packages' files with them.
  if (!change.colliding.empty())
    install =
        "uv pip uninstall" + arguments(change.colliding) + python_option(prefix) + " && " + install;
  const std::string command =
      chain("uv remove" + list.value_or("") + where, unwanted,
            install + arguments(damaged, " --reinstall-package ") + where, change);
  return adds && has_local_version(package) && contains(text, "tool.uv.index")
             ? "Take the index that it came from out of pyproject.toml, and run: " + command
             : to_run(command);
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

  if (package.installer == Installer::conda)
    return to_run(for_conda(change, prefix));
  if (const fs::path project = uv_project(prefix); !project.empty())
    return for_uv_project(change, package, project, prefix);
  return to_run(package.installer == Installer::uv ? for_uv(change, prefix)
                                                   : for_pip(change, prefix));
}

} // namespace cuda_arch
