#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <filesystem>

#include "base/system.hpp"
#include "child/places.hpp"

namespace cuda_arch {
namespace {

namespace fs = std::filesystem;

Strings temporary_folders() {
  Strings folders{"/tmp", "/var/tmp", "/dev/shm"};
  if (const std::string chosen = system::variable("TMPDIR"); starts_with(chosen, "/"))
    folders.insert(folders.begin(), chosen);
  return folders;
}

// From the longest-lived to the shortest.
Strings lasting_places() {
  Strings places;
  const std::string cache = system::variable("XDG_CACHE_HOME");
  const std::string home = system::variable("HOME");
  if (starts_with(cache, "/"))
    places.push_back(cache + "/cuda-arch");
  // Root's commands often go on as another user, who cannot enter root's home.
  if (geteuid() != 0 && starts_with(home, "/") && access(home.c_str(), F_OK) == 0)
    places.push_back(home + "/.cache/cuda-arch");
  const std::string own = "/cuda-arch-" + std::to_string(geteuid());
  places.push_back("/var/tmp" + own);
  for (const std::string& folder : temporary_folders())
    add_once(places, folder + own);
  return places;
}

// Makes the folder and those above it. Throws if another user could replace what is in it.
void make_safe_folder(const fs::path& folder) {
  fs::path part;
  for (const fs::path& name : folder) {
    part /= name;
    if (mkdir(part.c_str(), 0755) == 0)
      chmod(part.c_str(), 0755); // whatever the umask
    struct stat status{};
    if (lstat(part.c_str(), &status) != 0)
      throw Error("it cannot be made");
    const bool owned = status.st_uid == geteuid() || (status.st_uid == 0 && part != folder);
    const bool by_group = (status.st_mode & S_IWGRP) && status.st_gid != getegid();
    const bool shared = by_group || (status.st_mode & S_IWOTH);
    const bool sticky = (status.st_mode & S_ISVTX) && part != folder;
    // The root may belong to a user that a container does not know.
    if (part != "/" && (!S_ISDIR(status.st_mode) || !owned || (shared && !sticky)))
      throw Error("another user can change " + part.string());
  }
}

// Another run may be loading the file, or writing it too.
void replace_whole(const fs::path& file, Text bytes) {
  std::string draft = file.string() + ".XXXXXX";
  const int descriptor = mkstemp(draft.data());
  const bool written =
      descriptor >= 0 && fchmod(descriptor, 0755) == 0 &&
      write(descriptor, bytes.data(), bytes.size()) == static_cast<ssize_t>(bytes.size());
  if (close(descriptor) != 0 || !written || rename(draft.c_str(), file.c_str()) != 0) {
    unlink(draft.c_str());
    throw Error("it is full or read-only");
  }
}

std::string fill_place(const std::string& place, const std::string& name, const CarriedFiles& files,
                       const CarriedLinks& links) {
  std::error_code failed;
  const fs::path folder = fs::weakly_canonical(place, failed) / name;
  if (failed)
    throw Error(failed.message());
  if (folder.string().find_first_of(" \t\n:$") != std::string::npos)
    throw Error("its path has a space, a colon or a $");
  make_safe_folder(folder);
  struct statvfs mount{};
  if (statvfs(folder.c_str(), &mount) == 0 && (mount.f_flag & ST_NOEXEC))
    throw Error("it is mounted noexec");
  for (const auto& [path, bytes] : files) {
    const fs::path file = folder / path;
    if (!holds_bytes(file.string(), bytes)) {
      make_safe_folder(file.parent_path());
      replace_whole(file, bytes);
    }
  }
  for (const auto& [path, target] : links) {
    const fs::path link = folder / path;
    if (access(link.c_str(), F_OK) != 0) {
      make_safe_folder(link.parent_path());
      if (symlink(target.c_str(), link.c_str()) != 0 && errno != EEXIST)
        throw Error("it takes no symbolic link");
    }
  }
  return folder.string();
}

} // namespace

std::string lasting_folder(const CarriedFiles& files, const CarriedLinks& links) {
  Strings refusals;
  for (const std::string& place : lasting_places()) {
    try {
      return fill_place(place, folder_name(files), files, links);
    } catch (const Error& error) {
      refusals.push_back(place + " (" + error.what() + ")");
    }
  }
  throw Error("there is no place for the library that the command must load: " +
              join(refusals, ", ") + ". Set XDG_CACHE_HOME to a folder of your own");
}

RunFolder::RunFolder() {
  for (const std::string& parent : temporary_folders()) {
    folder = parent + "/cuda-arch-XXXXXX";
    if (mkdtemp(folder.data()))
      return;
  }
  throw Error("cannot make a temporary folder. Set TMPDIR to a folder that you can write");
}

} // namespace cuda_arch
