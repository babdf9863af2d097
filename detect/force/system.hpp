// What the wrapper needs of the operating system. Texts are UTF-8.
#pragma once

#include "codes.hpp"

#include <cstdio>
#include <cstdlib>

#ifdef _WIN32
#include <windows.h>
#else
#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#endif
#ifdef __GNUC__
#include <cxxabi.h>
#endif

namespace cuda_arch {
namespace force {

enum class Streams { shown, hidden };

[[noreturn]] inline void fail(const std::string& what, const char* fix) {
  fprintf(stderr, "CudaArchSelect [not-forced]: %s\n  To fix: %s.\n", what.c_str(), fix);
  exit(127);
}

[[noreturn]] inline void cannot_run(const std::string& program) {
  fail("Cannot run " + program, "put it on PATH, or run CMake again if it has moved");
}

// A kernel's name as it is written, where the C++ library can tell.
inline std::string demangled(const std::string& name) {
  std::string text = name;
#ifdef __GNUC__
  if (char* found = abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr)) {
    text = starts_with(name, "_Z") ? found : name;
    free(found);
  }
#endif
  return text;
}

// An argument as a Windows program reads it back from its command line.
inline std::string windows_word(const std::string& word) {
  if (!word.empty() && word.find_first_of(" \t\n\v\"") == std::string::npos)
    return word;
  std::string text = "\"";
  size_t backslashes = 0;
  for (const char letter : word) {
    if (letter == '"')
      text.append(backslashes + 1, '\\');
    backslashes = letter == '\\' ? backslashes + 1 : 0;
    text += letter;
  }
  return text.append(backslashes, '\\') + '"';
}

#ifdef _WIN32

inline std::wstring wide(const std::string& text) {
  std::vector<wchar_t> buffer(text.size() + 1);
  MultiByteToWideChar(CP_UTF8, 0, text.c_str(), -1, &buffer[0], static_cast<int>(buffer.size()));
  return &buffer[0];
}

inline std::string narrow(const wchar_t* text) {
  std::vector<char> buffer(wcslen(text) * 3 + 1);
  WideCharToMultiByte(CP_UTF8, 0, text, -1, &buffer[0], static_cast<int>(buffer.size()), nullptr,
                      nullptr);
  return &buffer[0];
}

inline Words arguments(int /*count*/, char** /*values*/) {
  // Loaded here, so that no compiler needs a flag for the library.
  using Split = wchar_t**(WINAPI*)(const wchar_t*, int*);
  const FARPROC found = GetProcAddress(LoadLibraryW(L"shell32.dll"), "CommandLineToArgvW");
  int count = 0;
  wchar_t** values =
      reinterpret_cast<Split>(reinterpret_cast<void*>(found))(GetCommandLineW(), &count);
  Words words;
  for (int at = 1; at < count; ++at)
    words.push_back(narrow(values[at]));
  return words;
}

inline std::string own_path(const char* /*called*/) {
  std::vector<wchar_t> buffer(32768);
  GetModuleFileNameW(nullptr, &buffer[0], static_cast<DWORD>(buffer.size()));
  std::string path = narrow(&buffer[0]);
  for (char& letter : path)
    letter = letter == '\\' ? '/' : letter;
  return path;
}

inline FILE* open_file(const std::string& path, const char* mode) {
  return _wfopen(wide(path).c_str(), wide(mode).c_str());
}

inline bool replace_file(const std::string& from, const std::string& to) {
  return MoveFileW(wide(from).c_str(), wide(to).c_str()) ||
         (GetLastError() == ERROR_ALREADY_EXISTS && DeleteFileW(wide(from).c_str()));
}

inline void remove_file(const std::string& path) {
  DeleteFileW(wide(path).c_str());
}

inline void make_folder(const std::string& path) {
  CreateDirectoryW(wide(path).c_str(), nullptr);
}

inline void remove_empty_folder(const std::string& path) {
  RemoveDirectoryW(wide(path).c_str());
}

inline Words files_in(const std::string& folder) {
  Words paths;
  WIN32_FIND_DATAW entry;
  HANDLE search = FindFirstFileW(wide(folder + "/*").c_str(), &entry);
  if (search != INVALID_HANDLE_VALUE) {
    do
      paths.push_back(folder + "/" + narrow(entry.cFileName));
    while (FindNextFileW(search, &entry));
    FindClose(search);
  }
  return paths;
}

inline unsigned long process_id() {
  return GetCurrentProcessId();
}

inline std::string variable(const char* name) {
  const wchar_t* value = _wgetenv(wide(name).c_str());
  return value ? narrow(value) : "";
}

inline void set_variable(const char* name, const std::string& value) {
  SetEnvironmentVariableW(wide(name).c_str(), value.empty() ? nullptr : wide(value).c_str());
}

// Returns the program's exit code.
inline int run_program(const Words& words, Streams streams, const std::string& program) {
  std::string line;
  for (const std::string& word : words)
    line += (line.empty() ? "" : " ") + windows_word(word);
  std::wstring command = wide(line);
  STARTUPINFOW start = {};
  start.cb = sizeof start;
  start.dwFlags = STARTF_USESTDHANDLES;
  start.hStdInput = GetStdHandle(STD_INPUT_HANDLE);
  start.hStdOutput = GetStdHandle(STD_OUTPUT_HANDLE);
  start.hStdError = GetStdHandle(STD_ERROR_HANDLE);
  if (streams == Streams::hidden) {
    SECURITY_ATTRIBUTES inherited = {sizeof inherited, nullptr, TRUE};
    start.hStdOutput = start.hStdError =
        CreateFileW(L"NUL", GENERIC_WRITE, FILE_SHARE_WRITE, &inherited, OPEN_EXISTING, 0, nullptr);
  }
  PROCESS_INFORMATION child = {};
  if (!CreateProcessW(program.empty() ? nullptr : wide(program).c_str(), &command[0], nullptr,
                      nullptr, TRUE, 0, nullptr, nullptr, &start, &child))
    cannot_run(words[0]);
  SetConsoleCtrlHandler(nullptr, TRUE); // the child gets Ctrl+C too, and decides
  WaitForSingleObject(child.hProcess, INFINITE);
  SetConsoleCtrlHandler(nullptr, FALSE);
  DWORD code = 1;
  GetExitCodeProcess(child.hProcess, &code);
  return static_cast<int>(code);
}

// Ends as the program does.
[[noreturn]] inline void become(const Words& words) {
  ExitProcess(static_cast<UINT>(run_program(words, Streams::shown, "")));
}

#else

inline Words arguments(int count, char** values) {
  return {values + 1, values + count};
}

inline std::string own_path(const char* called) {
  char* found = realpath("/proc/self/exe", nullptr);
  const std::string path = found ? found : called;
  free(found);
  return path;
}

inline FILE* open_file(const std::string& path, const char* mode) {
  return fopen(path.c_str(), mode);
}

inline bool replace_file(const std::string& from, const std::string& to) {
  return rename(from.c_str(), to.c_str()) == 0;
}

inline void remove_file(const std::string& path) {
  struct stat status = {};
  if (stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode)) // not -o /dev/null
    unlink(path.c_str());
}

inline void make_folder(const std::string& path) {
  mkdir(path.c_str(), 0777);
}

inline void remove_empty_folder(const std::string& path) {
  rmdir(path.c_str());
}

inline Words files_in(const std::string& folder) {
  Words paths;
  if (DIR* listing = opendir(folder.c_str())) {
    while (const dirent* entry = readdir(listing))
      paths.push_back(folder + "/" + entry->d_name);
    closedir(listing);
  }
  return paths;
}

inline unsigned long process_id() {
  return static_cast<unsigned long>(getpid());
}

inline std::string variable(const char* name) {
  const char* value = getenv(name);
  return value ? value : "";
}

inline void set_variable(const char* name, const std::string& value) {
  if (value.empty())
    unsetenv(name);
  else
    setenv(name, value.c_str(), 1);
}

// Replaces this process, so streams, signals and the exit code are the program's own. The
// first word names the program, unless `program` does.
[[noreturn]] inline void become(const Words& words, const std::string& program = "") {
  std::vector<char*> pointers(words.size() + 1);
  for (size_t at = 0; at < words.size(); ++at)
    pointers[at] = const_cast<char*>(words[at].c_str());
  execvp((program.empty() ? words[0] : program).c_str(), pointers.data());
  cannot_run(words[0]);
}

// Returns the program's exit code, as a shell would give it.
inline int run_program(const Words& words, Streams streams, const std::string& program) {
  const pid_t child = fork();
  if (child == 0) {
    if (streams == Streams::hidden) {
      const int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
      dup2(nowhere, STDOUT_FILENO);
      dup2(nowhere, STDERR_FILENO);
    }
    become(words, program);
  }
  int status = 0;
  if (child < 0 || waitpid(child, &status, 0) < 0)
    cannot_run(words[0]);
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

#endif

inline std::string read_file(const std::string& path) {
  std::string text;
  if (FILE* file = open_file(path, "rb")) {
    char buffer[65536]; // NOLINT(*-avoid-c-arrays)
    while (!feof(file) && !ferror(file))
      text.append(buffer, fread(buffer, 1, sizeof buffer, file));
    fclose(file);
  }
  return text;
}

inline bool write_file(const std::string& path, const std::string& text) {
  FILE* file = open_file(path, "wb");
  const bool written = file && fwrite(text.data(), 1, text.size(), file) == text.size();
  return file && fclose(file) == 0 && written;
}

inline void remove_folder(const std::string& folder) {
  for (const std::string& path : files_in(folder))
    remove_file(path);
  remove_empty_folder(folder);
}

} // namespace force
} // namespace cuda_arch
