#include "run/command.hpp"

#include "base/terminal.hpp"
#include "run/injection.hpp"
#include "run/report.hpp"
#include "run/watch.hpp"

namespace cuda_arch {

namespace {

constexpr int kKilled = 9;

// `-` is standard output. A stream such as /dev/stderr may hold the command's output already.
void write_file(const std::string& path, const std::string& text) {
  if (path == "-") {
    std::fputs(text.c_str(), stdout);
    return;
  }
  const std::ios::openmode mode = starts_with(path, "/dev/") ? std::ios::app : std::ios::trunc;
  std::ofstream file(fs::path(path), std::ios::binary | mode);
  if (!(file << text << std::flush))
    throw Error("cannot write " + path + ": " + std::generic_category().message(errno));
}

// Fails before a long run, and leaves no earlier report to be believed.
void clear_report(const std::string& path, const Strings& command, const std::string& program) {
  std::error_code ignored;
  const auto is_same = [&](const std::string& word) { return fs::equivalent(path, word, ignored); };
  if (is_file(path) && !starts_with(path, "/dev/") &&
      (is_same(program) || std::any_of(command.begin(), command.end(), is_same)))
    throw Error("--json would overwrite " + path + ", which the command uses");
  if (!fs::is_fifo(path, ignored)) // whose reader would take this for the whole report
    write_file(path, "");
}

// Returns whether it could.
bool save_report(const Options& options, const Findings& findings,
                 const std::deque<Process>& processes, int code) {
  try {
    if (options.report_file)
      write_file(*options.report_file, run_json(findings, processes, code) + "\n");
    return true;
  } catch (const Error& error) {
    print_error(error.what());
    return false;
  }
}

Ending watch_command(const Options& options, const std::string& program) {
  Channel channel;
  Child child(options.command, listener_variables(channel.records_path(), options.stop));
  Watch watch(channel, program, options.stop);
  std::optional<Ending> ended;
  while (!(ended = child.wait_for(std::chrono::milliseconds(20))))
    watch.look();
  watch.finish();

  const bool was_stopped = watch.has_killed() && ended->signal == kKilled;
  const Ending ending =
      (was_stopped ? Ending() : *ended).with_fault(!watch.findings().faults.empty());
  const bool is_saved = save_report(options, watch.findings(), watch.processes(), ending.code);
  print_ending(watch.findings(), watch.processes());
  return is_saved || ending.code ? ending : Ending{2, 0};
}

} // namespace

Ending run_watched(const Options& options) {
  print_to(stderr);
  const std::string program = find_program(options.command.front());
  if (options.report_file)
    clear_report(*options.report_file, options.command, program);
  try {
    return watch_command(options, program);
  } catch (const CannotStart&) {
    save_report(options, Findings(), {}, 127);
    throw;
  }
}

} // namespace cuda_arch
