#include "build/shared.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "../force/system.hpp"
#include "base/system.hpp"
#include "build/hook/protocol.hpp"
#include "env/disk.hpp"

namespace cuda_arch {
namespace {

// Others may read it at any moment.
bool write_at_once(const std::string& path, const std::string& text) {
  const std::string draft = path + "." + std::to_string(getpid());
  return force::write_file(draft, text) && force::replace_file(draft, path);
}

Error cannot_write_in(const std::string& folder) {
  return Error{"cannot write in " + folder + ". Make room there, or set TMPDIR to another folder"};
}

} // namespace

SharedFolder SharedFolder::inherited() {
  const std::string link = system::variable(hook::kVariable);
  return SharedFolder(link.substr(0, link.rfind('/')));
}

void SharedFolder::open(const Request& request) const {
  // It stays open and locked until this process ends, however that is.
  const int journal = ::open((root + "/journal").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  flock(journal, LOCK_EX);
  if (journal < 0 || !write_at_once(root + "/request", line_of(request)) ||
      symlink(system::program_path().c_str(), tool_link().c_str()) != 0)
    throw cannot_write_in(root);
  meet_neighbours(request);
}

// Each has written its request before it looks, so of two that start together one sees the other.
void SharedFolder::meet_neighbours(const Request& request) const {
  for (const std::string& path : force::files_in(fs::path(root).parent_path().string())) {
    struct stat status{};
    if (path == root || !contains(path, "/cuda-arch-") || lstat(path.c_str(), &status) != 0 ||
        !S_ISDIR(status.st_mode) || status.st_uid != geteuid())
      continue;
    const SharedFolder other(path);
    if (const std::optional<Request> theirs = other.request(); theirs && other.is_in_use()) {
      other.append(line_of(request));
      append(line_of(*theirs));
    }
  }
}

bool SharedFolder::is_in_use() const {
  const int journal = ::open((root + "/journal").c_str(), O_RDONLY | O_CLOEXEC);
  const bool is_locked = flock(journal, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
  close(journal);
  return is_locked;
}

std::optional<Request> SharedFolder::request() const {
  return read_request(force::read_file(root + "/request"));
}

std::string SharedFolder::file_for(const std::string& key) const {
  return root + "/nvcc-" + std::to_string(std::hash<std::string>()(key));
}

std::optional<CalledNvcc> SharedFolder::recall(const std::string& key) const {
  return read_called_nvcc(force::read_file(file_for(key)));
}

void SharedFolder::remember(const std::string& key, const CalledNvcc& called) const {
  write_at_once(file_for(key), line_of(called)); // or else the next call asks again
}

// One write, so that the lines of parallel calls do not mix.
bool SharedFolder::append(const std::string& line) const {
  const int journal = ::open((root + "/journal").c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
  const bool written =
      write(journal, line.data(), line.size()) == static_cast<ssize_t>(line.size());
  close(journal);
  return written;
}

void SharedFolder::add(const NvccCall& call) const {
  if (!append(line_of(call)) && request())
    throw cannot_write_in(root);
}

Journal SharedFolder::journal() const {
  Journal found = read_journal(force::read_file(root + "/journal"));
  for (const std::string& path : read_linked(force::read_file(tool_link() + hook::kLinkedEnding)))
    found.linked.push_back(resolved(path).string());
  found.is_damaged = found.is_damaged || !request(); // the command has cleaned the folder away
  return found;
}

} // namespace cuda_arch
