#include <dlfcn.h>
#include <execinfo.h>
#include <fcntl.h>
#include <link.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "run/listener/host.hpp"

namespace cuda_arch::listener {
namespace {

// It is kept open, as a process may lose the right to open it, or run out of descriptors.
const char* records_path;
int records = -1;
struct stat records_status;

// The program may have closed the descriptor, and been given its number for a file of its own.
bool is_still_open() {
  struct stat status{};
  return fstat(records, &status) == 0 && status.st_dev == records_status.st_dev &&
         status.st_ino == records_status.st_ino;
}

// Writing past `ulimit -f` would kill the process.
bool has_room(size_t size) {
  struct stat status{};
  rlimit limit{};
  return fstat(records, &status) == 0 && getrlimit(RLIMIT_FSIZE, &limit) == 0 &&
         static_cast<rlim_t>(status.st_size) + size <= limit.rlim_cur;
}

dl_phdr_info loader_counts() {
  dl_phdr_info counts{};
  const auto read_first = [](dl_phdr_info* info, size_t /*size*/, void* into) {
    static_cast<dl_phdr_info*>(into)->dlpi_adds = info->dlpi_adds;
    static_cast<dl_phdr_info*>(into)->dlpi_subs = info->dlpi_subs;
    return 1;
  };
  dl_iterate_phdr(read_first, &counts);
  return counts;
}

} // namespace

uint64_t own_process() {
  return static_cast<uint64_t>(getpid());
}

uint64_t own_thread() {
  return static_cast<uint64_t>(syscall(SYS_gettid));
}

char* copy_variable(const char* name) {
  const char* value = std::getenv(name);
  return value ? strdup(value) : nullptr;
}

void* driver_function(const char* name) {
  void* driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
  return driver ? dlsym(driver, name) : nullptr;
}

void* library_function(const char* path, const char* name) {
  void* library = dlopen(path, RTLD_LAZY);
  return library ? dlsym(library, name) : nullptr;
}

uint64_t library_generation() {
  const dl_phdr_info counts = loader_counts();
  return counts.dlpi_adds + counts.dlpi_subs;
}

uint64_t libraries_unloaded() {
  return loader_counts().dlpi_subs;
}

int read_stack(void** frames, int most) {
  return backtrace(frames, most);
}

bool open_records(const char* path) {
  records_path = path;
  int opened = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
  if (const int stream = opened; stream >= 0 && stream <= STDERR_FILENO) { // that was closed
    opened = fcntl(stream, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(stream);
  }
  records = opened;
  return opened >= 0 && fstat(opened, &records_status) == 0;
}

bool append_records(const char* bytes, size_t size) {
  return (is_still_open() || open_records(records_path)) && has_room(size) &&
         write(records, bytes, size) == static_cast<ssize_t>(size);
}

void end_process() {
  if (ftrylockfile(stdout) == 0)
    std::fflush(stdout);
  _exit(1);
}

} // namespace cuda_arch::listener
