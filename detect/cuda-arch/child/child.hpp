// Running the user's command as if it had been started directly: its arguments, streams, terminal,
// signals and exit code are its own.
#pragma once

#include <chrono>
#include <map>

#include "base/text.hpp"

namespace cuda_arch {

// The exit code for it is 127.
struct CannotStart : Error {
  using Error::Error;
};

// Changes to the environment. An empty value removes the variable.
using Variables = std::map<std::string, std::string>;

struct Ending {
  int code = 0;   // as a shell would give it
  int signal = 0; // that killed the command, if any

  // A fault of ours turns only success into failure.
  Ending with_fault(bool found) const;
};

// The file that a command's first word means, or nothing.
std::string find_program(const std::string& word);

// There is at most one at a time. While it lives, signals that are sent to us go to it instead.
class Child {
public:
  // Looks the program up on PATH. Throws CannotStart.
  Child(const Strings& command, const Variables& variables);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  // Waits for the command, so that an error of ours does not cut it short.
  ~Child();

  // Returns early, with nothing, once `descriptor` can be read.
  std::optional<Ending> wait_for(std::chrono::milliseconds longest, int descriptor = -1);
  Ending wait();

private:
  intptr_t process = 0;
  std::optional<Ending> ending;
};

// The value for main to return. After a signal it dies of the same one, as a shell stops a script
// on Ctrl+C only then; so call it when all is printed and cleaned up.
int end_as(const Ending& ending);

} // namespace cuda_arch
