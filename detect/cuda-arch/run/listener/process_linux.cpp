#include <sys/stat.h>

#include <cinttypes>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <initializer_list>

#include "run/listener/process.hpp"

namespace cuda_arch::listener {
namespace {

// Calls `visit` with each line of the file of that name in /proc.
template <typename Visit>
void read_proc(uint64_t process, const char* name, Visit visit) {
  char path[64];
  if (process == kSelf)
    std::snprintf(path, sizeof path, "/proc/self/%s", name);
  else
    std::snprintf(path, sizeof path, "/proc/%" PRIu64 "/%s", process, name);
  std::FILE* file = std::fopen(path, "re");
  if (!file)
    return;
  char* line = nullptr;
  for (size_t capacity = 0; getline(&line, &capacity, file) > 0;) {
    line[std::strcspn(line, "\n")] = '\0';
    visit(line);
  }
  std::free(line);
  std::fclose(file);
}

} // namespace

uint64_t birth_of(uint64_t process) {
  constexpr int kFieldsAfterName = 20;
  uint64_t birth = 0;
  read_proc(process, "stat", [&](const char* line) {
    const char* field = std::strrchr(line, ')');
    for (int i = 0; field && i < kFieldsAfterName; ++i)
      field = std::strchr(field + 1, ' ');
    birth = field ? std::strtoull(field, nullptr, 10) + 1 : 0;
  });
  return birth;
}

uint64_t stamp_of(const char* path) {
  struct stat status{};
  if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
    return 0;
  const uint64_t changed = static_cast<uint64_t>(status.st_mtim.tv_sec) * 1000000000 +
                           static_cast<uint64_t>(status.st_mtim.tv_nsec);
  return (changed * 31 + static_cast<uint64_t>(status.st_size)) << 1 | 1;
}

// A line is: start-end r-xp offset device inode path. A file that was removed or replaced has
// " (deleted)" after its path, and so no stamp.
void each_mapping(uint64_t process, void (*visit)(const Mapping&, void* data), void* data) {
  read_proc(process, "maps", [&](char* line) {
    Mapping mapping{};
    char* rest = nullptr;
    char* path = std::strchr(line, '/');
    if (!path)
      return;
    mapping.start = std::strtoull(line, &rest, 16);
    mapping.end = std::strtoull(rest + 1, &rest, 16);
    if (rest[3] != 'x')
      return;
    for (char* mark = path; (mark = std::strstr(mark, "\\012"));) { // a line's end
      *mark = '\n';
      std::memmove(mark + 1, mark + 4, std::strlen(mark + 3));
    }
    mapping.path = path;
    mapping.stamp = stamp_of(path);
    if (char* mark = mapping.stamp ? nullptr : std::strstr(path, " (deleted)"))
      *mark = '\0';
    visit(mapping, data);
  });
}

bool has_gpu_open(uint64_t process) {
  bool found = false;
  read_proc(process, "maps", [&](const char* line) {
    for (const char* device : {" /dev/nvidia", " /dev/dxg", " /dev/nvgpu", " /dev/nvhost"})
      found = found || std::strstr(line, device);
  });
  return found;
}

bool terminate(uint64_t process) {
  return process > 0 && process <= INT32_MAX && kill(static_cast<pid_t>(process), SIGKILL) == 0;
}

} // namespace cuda_arch::listener
