#include <fcntl.h>
#include <io.h>
#include <windows.h>

#include <algorithm>
#include <filesystem>
#include <system_error>

#include "base/source.hpp"
#include "base/system.hpp"

#if defined(_GLIBCXX_RELEASE) && _GLIBCXX_RELEASE < 13
#error "GCC 13 or later is needed: before it, std::filesystem::path may not read a string as UTF-8"
#endif

namespace cuda_arch {
namespace {

constexpr DWORD kLongestPath = 32768;
constexpr Text kChildArgument = "--child-with-memory=";

std::wstring wide(const std::string& text) {
  return std::filesystem::u8path(text).native();
}

std::string narrow(const wchar_t* text) {
  return std::filesystem::path(text).u8string();
}

std::string last_error() {
  return std::system_category().message(static_cast<int>(GetLastError()));
}

// Folders too, and files that others are writing.
HANDLE open_existing(const std::string& path, DWORD access) {
  return CreateFileW(wide(path).c_str(), access,
                     FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, nullptr, OPEN_EXISTING,
                     FILE_FLAG_BACKUP_SEMANTICS, nullptr);
}

struct FileStore final : Source::Store {
  HANDLE handle = INVALID_HANDLE_VALUE;

  ~FileStore() override {
    if (handle != INVALID_HANDLE_VALUE)
      CloseHandle(handle);
  }

  void read(uint64_t offset, char* into, size_t size) override {
    for (size_t done = 0; done < size;) {
      OVERLAPPED position{};
      position.Offset = static_cast<DWORD>(offset + done);
      position.OffsetHigh = static_cast<DWORD>((offset + done) >> 32);
      const auto wanted = static_cast<DWORD>(std::min<size_t>(size - done, size_t{1} << 30));
      DWORD count = 0;
      if (!ReadFile(handle, into + done, wanted, &count, &position) || count == 0)
        throw Error(last_error());
      done += count;
    }
  }
};

[[noreturn]] void end_at_once() {
  TerminateProcess(GetCurrentProcess(), 0); // a library may also hang when it is unloaded
  std::abort();
}

} // namespace

Source Source::open(const std::string& path) {
  auto file = std::make_shared<FileStore>();
  file->handle = open_existing(path, GENERIC_READ);
  if (file->handle == INVALID_HANDLE_VALUE)
    throw Error(last_error());
  BY_HANDLE_FILE_INFORMATION status{};
  if (GetFileType(file->handle) != FILE_TYPE_DISK ||
      !GetFileInformationByHandle(file->handle, &status) ||
      status.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY)
    throw Error("not a regular file");
  return {std::move(file), uint64_t{status.nFileSizeHigh} << 32 | status.nFileSizeLow};
}

Strings system::start(int /*argc*/, char** /*argv*/) {
  _setmode(_fileno(stdin), _O_BINARY);
  _setmode(_fileno(stdout), _O_BINARY);
  static const UINT code_page = GetConsoleOutputCP();
  SetConsoleOutputCP(CP_UTF8);
  std::atexit([] { SetConsoleOutputCP(code_page); });

  // Those of main have lost the characters that the system's code page lacks.
  int count = 0;
  wchar_t** words = CommandLineToArgvW(GetCommandLineW(), &count);
  Strings arguments;
  for (int i = 1; i < count; ++i)
    arguments.push_back(narrow(words[i]));
  LocalFree(words);
  return arguments;
}

std::string system::program_path() {
  std::wstring path(kLongestPath, L'\0');
  GetModuleFileNameW(nullptr, path.data(), kLongestPath);
  return narrow(path.c_str());
}

std::string system::variable(const char* name) {
  const wchar_t* value = _wgetenv(wide(name).c_str());
  return value ? narrow(value) : "";
}

bool system::is_terminal(std::FILE* stream) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the C library gives the handle as a number
  auto* const console = reinterpret_cast<HANDLE>(_get_osfhandle(_fileno(stream)));
  DWORD mode = 0;
  return GetConsoleMode(console, &mode) &&
         SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
}

std::FILE* system::open_stream(const std::string& path) {
  return _wfopen(wide(path).c_str(), L"rb");
}

// The path without links. On some file systems, different files have the same number.
std::string system::file_identity(const std::string& path) {
  FileStore file;
  file.handle = open_existing(path, 0);
  std::wstring name(kLongestPath, L'\0');
  GetFinalPathNameByHandleW(file.handle, name.data(), kLongestPath, VOLUME_NAME_NT);
  return narrow(name.c_str());
}

system::ChildResult system::run_in_child(const ChildWork& work, Text input, int seconds) {
  const std::string name = "cuda-arch-" + std::to_string(GetCurrentProcessId());
  HANDLE mapping = CreateFileMappingA(INVALID_HANDLE_VALUE, nullptr, PAGE_READWRITE, 0,
                                      static_cast<DWORD>(work.size), name.c_str());
  void* memory = MapViewOfFile(mapping, FILE_MAP_WRITE, 0, 0, work.size);
  if (memory)
    input.copy(static_cast<char*>(memory), work.size);

  const std::wstring program = wide(program_path());
  std::wstring command = wide("cuda-arch " + std::string(kChildArgument) + name);
  STARTUPINFOW startup{};
  startup.cb = sizeof startup;
  startup.dwFlags = STARTF_USESTDHANDLES; // and they are none
  PROCESS_INFORMATION child{};
  if (!memory || !CreateProcessW(program.c_str(), command.data(), nullptr, nullptr, FALSE,
                                 DETACHED_PROCESS, nullptr, nullptr, &startup, &child))
    throw Error("cannot start a process: " + last_error());

  const DWORD waited = WaitForSingleObject(child.hProcess, static_cast<DWORD>(seconds) * 1000);
  TerminateProcess(child.hProcess, 1);
  for (HANDLE handle : {child.hProcess, child.hThread, mapping})
    CloseHandle(handle);
  return {memory, waited == WAIT_OBJECT_0};
}

void system::serve_if_child(const ChildWork& work, const Strings& arguments) {
  if (arguments.size() != 1 || !starts_with(arguments[0], kChildArgument))
    return;
  // Or a crash would wait for someone to close a dialog box.
  SetUnhandledExceptionFilter([](EXCEPTION_POINTERS*) -> LONG { end_at_once(); });
  HANDLE mapping = OpenFileMappingA(FILE_MAP_WRITE, FALSE, &arguments[0][kChildArgument.size()]);
  if (void* memory = MapViewOfFile(mapping, FILE_MAP_WRITE, 0, 0, work.size))
    work.run(memory);
  end_at_once();
}

} // namespace cuda_arch
