#include <windows.h>

#include <filesystem>
#include <system_error>

#include "child/child.hpp"

namespace cuda_arch {
namespace {

std::wstring to_wide(const std::string& text) {
  return std::filesystem::u8path(text).native();
}

HANDLE handle_of(intptr_t process) {
  return reinterpret_cast<HANDLE>(process); // NOLINT(performance-no-int-to-ptr)
}

// The console sends Ctrl+C and Ctrl+Break to the command itself.
BOOL WINAPI outlive(DWORD event) {
  return event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT;
}

// Each program splits its command line in its own way, so the command gets its part of ours as it
// was typed: all after the first -- that stands alone.
std::wstring typed_command() {
  const std::wstring line = GetCommandLineW();
  for (size_t end = 0; end != std::wstring::npos;) {
    end = line.find_first_of(L" \t", end + 1);
    int count = 0;
    wchar_t** words = CommandLineToArgvW(line.substr(0, end).c_str(), &count);
    const bool is_there = count > 1 && std::wstring_view(words[count - 1]) == L"--";
    LocalFree(static_cast<void*>(words));
    if (is_there)
      return line.substr(std::min(line.find_first_not_of(L" \t", end), line.size()));
  }
  return {};
}

// Ends the command if we are ended, but not what it has started.
void tie_to_us(HANDLE process) {
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
  limits.BasicLimitInformation.LimitFlags =
      JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_SILENT_BREAKAWAY_OK;
  HANDLE job = CreateJobObjectW(nullptr, nullptr);
  SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits);
  AssignProcessToJobObject(job, process);
}

} // namespace

Child::Child(const Strings& command, const Variables& variables) {
  const std::string program = find_program(command.front());
  if (program.empty())
    throw CannotStart("cannot run " + command.front() + ": it is not on PATH");
  std::fflush(nullptr);
  // The C library keeps a copy of the environment, so system::variable does not see these.
  for (const auto& [name, value] : variables)
    SetEnvironmentVariableW(to_wide(name).c_str(),
                            value.empty() ? nullptr : to_wide(value).c_str());

  STARTUPINFOW startup{};
  startup.cb = sizeof startup;
  startup.dwFlags = STARTF_USESTDHANDLES;
  startup.hStdInput = GetStdHandle(STD_INPUT_HANDLE);
  startup.hStdOutput = GetStdHandle(STD_OUTPUT_HANDLE);
  startup.hStdError = GetStdHandle(STD_ERROR_HANDLE);
  std::wstring line = typed_command();
  PROCESS_INFORMATION child{};
  const bool started = CreateProcessW(to_wide(program).c_str(), line.data(), nullptr, nullptr, TRUE,
                                      0, nullptr, nullptr, &startup, &child);
  const auto cause = static_cast<int>(GetLastError());
  for (const auto& [name, value] : variables) {
    const std::wstring wide_name = to_wide(name);
    SetEnvironmentVariableW(wide_name.c_str(), _wgetenv(wide_name.c_str()));
  }
  if (!started)
    throw CannotStart("cannot run " + command.front() + ": " +
                      std::system_category().message(cause));
  SetConsoleCtrlHandler(outlive, TRUE);
  tie_to_us(child.hProcess);
  CloseHandle(child.hThread);
  process = reinterpret_cast<intptr_t>(child.hProcess);
}

Child::~Child() {
  wait();
  CloseHandle(handle_of(process));
}

std::optional<Ending> Child::wait_for(std::chrono::milliseconds longest, int /*descriptor*/) {
  DWORD code = 0;
  if (!ending &&
      WaitForSingleObject(handle_of(process), static_cast<DWORD>(longest.count())) ==
          WAIT_OBJECT_0 &&
      GetExitCodeProcess(handle_of(process), &code)) {
    SetConsoleCtrlHandler(outlive, FALSE);
    ending = Ending{static_cast<int>(code), 0};
  }
  return ending;
}

int end_as(const Ending& ending) {
  return ending.code;
}

} // namespace cuda_arch
