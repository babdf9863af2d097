#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <fstream>
#include <iterator>

#include "child/witness.hpp"

namespace cuda_arch::witness {
namespace {

pid_t process = 0;
volatile std::sig_atomic_t line = -1;

// Or `pkill cuda-arch` would look like a signal to the group, and never reach the command.
void take_another_name() {
  prctl(PR_SET_NAME, "signal-witness");
  std::ifstream words("/proc/self/cmdline");
  const std::string all(std::istreambuf_iterator<char>(words), {});
  if (std::strcmp(all.c_str(), program_invocation_name) == 0)
    std::memset(program_invocation_name, 0, all.size());
}

[[noreturn]] void serve(int socket) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  for (int stream = 0; stream <= STDERR_FILENO; ++stream)
    if (stream != socket)
      close(stream);
  take_another_name();
  for (unsigned char number = 0; read(socket, &number, 1) == 1;) {
    sigset_t wanted;
    sigemptyset(&wanted);
    sigaddset(&wanted, number);
    const timespec patience{0, 10'000'000}; // systemd signals one process after another
    const bool seen = sigtimedwait(&wanted, nullptr, &patience) == number;
    send(socket, &seen, 1, MSG_NOSIGNAL);
  }
  _exit(0);
}

} // namespace

void start() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    return;
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, &before);
  process = fork();
  if (process == 0) {
    close(ends[0]);
    serve(ends[1]);
  }
  close(ends[1]);
  line = ends[0];
  sigprocmask(SIG_SETMASK, &before, nullptr);
}

void stop() {
  const int socket = line;
  line = -1;
  if (socket >= 0)
    close(socket);
  if (process > 0 && kill(process, SIGKILL) == 0)
    waitpid(process, nullptr, 0);
  process = 0;
}

bool has_seen(int number) {
  constexpr int kMilliseconds = 1000;
  const auto question = static_cast<unsigned char>(number);
  pollfd answered{line, POLLIN, 0};
  bool seen = false;
  return send(line, &question, 1, MSG_NOSIGNAL) == 1 && poll(&answered, 1, kMilliseconds) == 1 &&
         read(line, &seen, 1) == 1 && seen;
}

} // namespace cuda_arch::witness
