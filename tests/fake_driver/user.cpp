// A program that uses the driver as its arguments say, each a step such as `open=./libk.so`.
// tests/tool/watched.py has the libraries, and what the driver says when.
#include <fcntl.h>
#include <unistd.h>
#ifndef _WIN32
#include <sys/wait.h>
#endif

#include <csignal>
#include <cstdio>
#include <functional>
#include <map>

#include "loader.hpp"

namespace {

using Log = void(const char*);
using Text = const std::string&;

void* driver;
void* library; // that was opened last

void start(Text /*unused*/) {
  driver = fake::load(fake::kDriver);
  fake::function<int(unsigned)>(driver, "cuInit")(0);
}

// From within the library, if one is open.
void say(Text line) {
  Log* log = fake::function<Log>(driver, "fakeLog");
  if (const auto call = fake::function<void(Log*, const char*)>(library, "call"))
    call(log, line.c_str());
  else
    log(line.c_str());
}

void open_library(Text path) {
  library = fake::load(path);
  if (!library)
    std::exit(99);
}

void await_file(Text path) {
  for (int tries = 0; access(path.c_str(), F_OK) != 0; usleep(5000))
    if (++tries > 6000)
      std::exit(98);
}

#ifndef _WIN32
// The child takes the steps that follow.
void go_on_in_child(Text /*unused*/) {
  if (fork() > 0) {
    wait(nullptr);
    std::exit(0);
  }
}

// As a daemon does. All the numbers then go to a file of its own.
void reuse_descriptors(Text path) {
  const int own = open(path.c_str(), O_WRONLY | O_CREAT, 0600);
  for (int descriptor = 3; own >= 0 && descriptor < 64; ++descriptor)
    dup2(own, descriptor);
}
#endif

} // namespace

int main(int argc, char** argv) {
  const std::map<std::string, std::function<void(Text)>> steps{
      {"start", start},
      {"say", say},
      {"open", open_library},
      {"close", [](Text) { fake::unload(library), library = nullptr; }},
      {"leave", [](Text) { library = nullptr; }},
      {"print", [](Text text) { std::puts(text.c_str()); }},
      {"await", await_file},
      {"cd", [](Text path) { chdir(path.c_str()) == 0 ? void() : std::exit(97); }},
      {"remove", [](Text path) { std::remove(path.c_str()); }},
      {"exit", [](Text code) { std::exit(std::stoi(code)); }},
#ifdef _WIN32
      {"die", [](Text) { TerminateProcess(GetCurrentProcess(), 137); }},
#else
      {"die", [](Text) { std::raise(SIGKILL); }},
      {"_exit", [](Text) { _exit(0); }},
      {"fork", go_on_in_child},
      {"reuse", reuse_descriptors},
#endif
  };
  for (int i = 1; i < argc; ++i) {
    const std::string step = argv[i];
    const size_t mark = step.find('=');
    steps.at(step.substr(0, mark))(step.substr(mark + 1));
  }
}
