// Preloaded into every process under `cuda-arch build`. In nvcc, and in a compiler cache that is
// about to run nvcc, it hands over to cuda-arch before main. In a linker it notes the output, which
// may lie anywhere. Elsewhere it does nothing.
//
// It runs before a sanitizer may be ready, so it calls nothing that one intercepts.
#include <fcntl.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <climits>

#include "build/hook/protocol.hpp"

namespace {

using namespace cuda_arch::hook;
using Path = std::array<char, PATH_MAX + sizeof "nvcc.profile">;

// What follows `start` in the text, or null if it does not begin so.
const char* past(const char* text, const char* start) {
  while (*start)
    if (*text++ != *start++)
      return nullptr;
  return text;
}

// With its NUL.
size_t size_of(const char* text) {
  size_t size = 1;
  while (*text++)
    ++size;
  return size;
}

void copy(const char* text, char* into) {
  while ((*into++ = *text++)) {
  }
}

const char* last_part(const char* path, char separator = '/') {
  const char* part = path;
  for (; *path; ++path)
    if (*path == separator)
      part = path + 1;
  return part;
}

bool is_named(const char* path, const char* name) {
  const char* rest = past(last_part(path), name);
  return rest && !*rest;
}

// Those who put a script in nvcc's place keep it as nvcc.real or the like, beside its profile.
bool is_renamed_nvcc(const Path& program) {
  const char* name = last_part(program.data());
  if (!past(name, "nvcc"))
    return false;
  Path profile;
  copy(program.data(), profile.data());
  copy("nvcc.profile", profile.data() + (name - program.data()));
  return syscall(SYS_faccessat, AT_FDCWD, profile.data(), F_OK) == 0;
}

// As in ccache's `debug=true`.
bool is_setting(const char* word) {
  while (*word && *word != '=' && *word != '/')
    ++word;
  return *word == '=';
}

// How to hand over, or null.
const char* role_of(const Path& program, char** words) {
  if (is_named(program.data(), "nvcc") || is_renamed_nvcc(program))
    return kAsNvcc;
  if (!is_named(program.data(), "ccache") && !is_named(program.data(), "sccache"))
    return nullptr;
  if (is_named(*words, "nvcc"))
    return kAsNvcc;
  ++words;
  while (*words && is_setting(*words))
    ++words;
  return *words && is_named(*words, "nvcc") ? kAsCache : nullptr;
}

// Also as x86_64-linux-gnu-ld.bfd.
bool is_linker(const Path& program) {
  const char* name = last_part(last_part(program.data()), '-');
  return is_named(name, "ld") || past(name, "ld.") || is_named(name, "lld") ||
         is_named(name, "mold");
}

void note_output(const char* tool, char** words) {
  char* output = nullptr;
  for (; words[0] && words[1]; ++words)
    if (const char* rest = past(words[0], "-o"); rest && !*rest)
      output = words[1];
  Path folder;
  const size_t length = size_of(tool) - 1;
  if (!output || length > PATH_MAX || syscall(SYS_getcwd, folder.data(), PATH_MAX) < 0)
    return;
  Path notes;
  copy(tool, notes.data());
  copy(kLinkedEnding, notes.data() + length);
  const long file =
      syscall(SYS_openat, AT_FDCWD, notes.data(), O_WRONLY | O_APPEND | O_CREAT, 0600);
  const std::array<iovec, 2> parts{
      {{folder.data(), size_of(folder.data())}, {output, size_of(output)}}};
  syscall(SYS_writev, file, parts.data(), parts.size());
  syscall(SYS_close, file);
}

const char* find_tool(char** environment) {
  for (; environment && *environment; ++environment)
    if (const char* rest = past(*environment, kVariable); rest && *rest == '=')
      return rest + 1;
  return nullptr;
}

// Only glibc gives a constructor these arguments, and only glibc can read the path to this file.
[[gnu::constructor]] void hand_over(int count, char** words, char** environment) {
  const char* tool = find_tool(environment);
  if (!tool || count < 1)
    return;
  const int saved = errno;
  Path program;
  const long size = syscall(SYS_readlinkat, AT_FDCWD, "/proc/self/exe", program.data(), PATH_MAX);
  program[size < 0 ? 0 : static_cast<size_t>(size)] = '\0';
  if (const char* role = role_of(program, words)) {
    const auto bytes = (static_cast<size_t>(count) + 4) * sizeof(char*);
    auto** all = static_cast<const char**>(__builtin_alloca(bytes));
    all[0] = "cuda-arch";
    all[1] = role;
    all[2] = program.data();
    for (int i = 0; i <= count; ++i)
      all[i + 3] = words[i];
    // This fails once the run is over, and so leaves a server that outlived it in peace.
    syscall(SYS_execve, tool, all, environment);
  } else if (is_linker(program)) {
    note_output(tool, words);
  }
  errno = saved;
}

} // namespace
