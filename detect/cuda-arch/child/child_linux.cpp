#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <system_error>

#include "child/child.hpp"
#include "child/witness.hpp"

namespace cuda_arch {
namespace {

// We take over all but those that stop a job, and those that would be about a fault of our own.
bool is_taken_over(int number) {
  constexpr std::array kOwn{SIGKILL, SIGSTOP, SIGTSTP, SIGTTIN, SIGTTOU, SIGCONT, SIGSEGV,
                            SIGBUS,  SIGILL,  SIGFPE,  SIGTRAP, SIGSYS,  SIGXFSZ};
  return std::find(kOwn.begin(), kOwn.end(), number) == kOwn.end();
}

std::array<struct sigaction, NSIG> inherited_actions;
volatile std::sig_atomic_t running_child = 0;
pid_t parent = 0;                   // a fork of ours has the handlers too
std::array<int, 2> wake_up{-1, -1}; // a pipe that is written when a child ends

bool is_only_ours(int number, const siginfo_t& info) {
  const bool to_group = witness::has_seen(number); // always asked, so that it forgets
  // A terminal signals its whole process group itself, but tells only a session's leader that it
  // has hung up.
  if (info.si_code == SI_KERNEL)
    return number == SIGALRM || (number == SIGHUP && getsid(0) == getpid());
  const bool has_reached_it = to_group && getpgid(running_child) == getpgrp();
  return info.si_pid != running_child && !has_reached_it;
}

void on_signal(int number, siginfo_t* info, void* /*context*/) {
  const int saved = errno;
  if (number == SIGCHLD) {
    [[maybe_unused]] const ssize_t written = write(wake_up[1], "", 1);
  } else if (number != SIGPIPE && running_child && getpid() == parent &&
             is_only_ours(number, *info)) {
    kill(running_child, number);
  }
  errno = saved;
}

void take_signals() {
  struct sigaction action{};
  action.sa_sigaction = on_signal;
  action.sa_flags = SA_SIGINFO | SA_RESTART | SA_NOCLDSTOP;
  sigfillset(&action.sa_mask); // the witness takes one question at a time
  parent = getpid();
  for (int number = 1; number < NSIG; ++number)
    if (is_taken_over(number))
      sigaction(number, &action, &inherited_actions[static_cast<size_t>(number)]);
}

void restore_signals() {
  for (int number = 1; number < NSIG; ++number)
    if (is_taken_over(number))
      sigaction(number, &inherited_actions[static_cast<size_t>(number)], nullptr);
}

// Writes errno to `failure` if the program cannot be run.
[[noreturn]] void become(Strings command, const Variables& variables, int failure) {
  prctl(PR_SET_PDEATHSIG, SIGKILL); // the one signal that we cannot pass on
  for (const auto& [name, value] : variables)
    value.empty() ? unsetenv(name.c_str()) : setenv(name.c_str(), value.c_str(), 1);
  std::vector<char*> words;
  for (std::string& word : command)
    words.push_back(word.data());
  words.push_back(nullptr);
  execvp(command.front().c_str(), words.data());
  const int cause = errno;
  [[maybe_unused]] const ssize_t written = write(failure, &cause, sizeof cause);
  _exit(127);
}

CannotStart cannot_start(const std::string& program, int cause) {
  std::string why = std::generic_category().message(cause);
  if (cause == ENOENT && contains(before(program, "/"), "="))
    why = "a variable is set before `cuda-arch`, not after the dashes";
  else if (cause == ENOENT && contains(before(program, "/"), " "))
    why = "leave out the quotes, or put `sh -c` before them";
  else if (cause == ENOENT && !contains(program, "/"))
    why = "it is not on PATH";
  return CannotStart{"cannot run " + program + ": " + why};
}

} // namespace

Child::Child(const Strings& command, const Variables& variables) {
  std::array<int, 2> failure{};
  if ((wake_up[0] < 0 && pipe2(wake_up.data(), O_CLOEXEC | O_NONBLOCK) != 0) ||
      pipe2(failure.data(), O_CLOEXEC) != 0)
    throw cannot_start(command.front(), errno);
  std::fflush(nullptr);

  // No signal is handled until there is a child to pass it to.
  sigset_t all;
  sigset_t inherited_mask;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, &inherited_mask);
  take_signals();
  const pid_t child = fork();
  if (child == 0) {
    restore_signals();
    sigprocmask(SIG_SETMASK, &inherited_mask, nullptr);
    become(command, variables, failure[1]);
  }
  int cause = child < 0 ? errno : 0;
  process = running_child = std::max(child, 0);
  sigdelset(&inherited_mask, SIGCHLD);
  sigprocmask(SIG_SETMASK, &inherited_mask, nullptr);

  close(failure[1]);
  if (child < 0)
    restore_signals();
  else if (read(failure[0], &cause, sizeof cause) > 0)
    wait();
  close(failure[0]);
  if (cause)
    throw cannot_start(command.front(), cause);
  witness::start();
}

Child::~Child() {
  wait();
}

std::optional<Ending> Child::wait_for(std::chrono::milliseconds longest, int descriptor) {
  if (ending)
    return ending;
  std::array<pollfd, 2> watched{{{wake_up[0], POLLIN, 0}, {descriptor, POLLIN, 0}}};
  poll(watched.data(), watched.size(), static_cast<int>(longest.count()));
  for (char byte = 0; read(wake_up[0], &byte, 1) > 0;) {
  }
  int status = 0;
  if (waitpid(static_cast<pid_t>(process), &status, WNOHANG) == 0)
    return std::nullopt;
  running_child = 0;
  witness::stop();
  restore_signals();
  std::signal(SIGPIPE, SIG_IGN); // if no one reads our last words, the exit code is still its own
  ending = WIFSIGNALED(status) ? Ending{128 + WTERMSIG(status), WTERMSIG(status)}
                               : Ending{WEXITSTATUS(status), 0};
  return ending;
}

int end_as(const Ending& ending) {
  if (ending.signal) {
    std::fflush(nullptr);
    prctl(PR_SET_DUMPABLE, 0); // our core would take the place of the command's
    std::signal(ending.signal, SIG_DFL);
    std::raise(ending.signal);
  }
  return ending.code;
}

} // namespace cuda_arch
