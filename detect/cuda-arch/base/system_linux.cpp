#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <clocale>
#include <csignal>
#include <filesystem>
#include <system_error>
#include <thread>

#include "base/source.hpp"
#include "base/system.hpp"

namespace cuda_arch {
namespace {

struct FileStore final : Source::Store {
  int descriptor = -1;

  ~FileStore() override {
    if (descriptor >= 0)
      close(descriptor);
  }

  void read(uint64_t offset, char* into, size_t size) override {
    for (size_t done = 0; done < size;) {
      const auto position = static_cast<off_t>(offset + done);
      const ssize_t count = pread(descriptor, into + done, size - done, position);
      if (count <= 0)
        throw Error(count ? std::generic_category().message(errno) : "it shrank while being read");
      done += static_cast<size_t>(count);
    }
  }

  uint64_t skip_hole(uint64_t offset) override {
    const off_t data = lseek(descriptor, static_cast<off_t>(offset), SEEK_DATA);
    if (data >= 0)
      return static_cast<uint64_t>(data);
    return errno == ENXIO ? UINT64_MAX : offset;
  }
};

bool ends_in_time(pid_t child, int seconds) {
  using Clock = std::chrono::steady_clock;
  const auto deadline = Clock::now() + std::chrono::seconds(seconds);
  while (waitpid(child, nullptr, WNOHANG) == 0) {
    if (Clock::now() > deadline) {
      kill(child, SIGKILL); // not waited for: it may be stuck in the kernel
      return false;
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return true;
}

} // namespace

Source Source::open(const std::string& path) {
  auto file = std::make_shared<FileStore>();
  // Without O_NONBLOCK, opening a pipe would wait for its writer.
  file->descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  struct stat status{};
  if (file->descriptor < 0 || fstat(file->descriptor, &status) != 0)
    throw Error(std::generic_category().message(errno));
  if (!S_ISREG(status.st_mode))
    throw Error("not a regular file");
  return {std::move(file), static_cast<uint64_t>(status.st_size)};
}

Strings system::start(int argc, char** argv) {
  std::setlocale(LC_CTYPE, "C.UTF-8"); // or libarchive drops the names that are not ASCII
  return {argv + 1, argv + argc};
}

std::string system::program_path() {
  return std::filesystem::read_symlink("/proc/self/exe").string();
}

std::string system::variable(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

bool system::is_terminal(std::FILE* stream) {
  return isatty(fileno(stream)) && variable("TERM") != "dumb";
}

std::FILE* system::open_stream(const std::string& path) {
  return std::fopen(path.c_str(), "rb");
}

std::string system::file_identity(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0)
    return "";
  return std::to_string(status.st_dev) + ":" + std::to_string(status.st_ino);
}

system::ChildResult system::run_in_child(const ChildWork& work, Text input, int seconds) {
  void* memory =
      mmap(nullptr, work.size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory != MAP_FAILED)
    input.copy(static_cast<char*>(memory), work.size);
  const pid_t child = memory == MAP_FAILED ? -1 : fork();
  if (child < 0)
    throw Error("cannot start a process: " + std::generic_category().message(errno));
  if (child > 0)
    return {memory, ends_in_time(child, seconds)};

  const int null = open("/dev/null", O_WRONLY);
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO})
    if (null < 0 || dup2(null, stream) < 0)
      close(stream);
  work.run(memory);
  _exit(0);
}

void system::serve_if_child(const ChildWork& /*work*/, const Strings& /*arguments*/) {}

} // namespace cuda_arch
