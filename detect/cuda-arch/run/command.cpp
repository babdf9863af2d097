#include "run/command.hpp"

#include "base/system.hpp"
#include "base/terminal.hpp"
#include "child/places.hpp"
#include "run/listener/protocol.hpp"
#include "run/report.hpp"
#include "run/watch.hpp"

namespace cuda_arch {

extern const Text kListenerLibrary;

namespace {

constexpr int kKilled = 9;

// `-` is standard output. A stream such as /dev/stderr may hold the command's output already.
void write_report(const std::string& path, const std::string& text, std::ios::openmode mode) {
  if (path == "-") {
    std::fputs(text.c_str(), stdout);
    return;
  }
  std::ofstream file(fs::path(path),
                     std::ios::binary | (starts_with(path, "/dev/") ? std::ios::app : mode));
  if (!(file << text << std::flush))
    throw Error("cannot write " + path + ": " + std::generic_category().message(errno));
}

Variables listener_variables(const std::string& records, bool stop) {
  const fs::path folder = lasting_folder({{kListenerName, kListenerLibrary}});
  Variables variables{{listener::kSlot, (folder / kListenerName).string()},
                      {listener::kRecordsVariable, records}};
  // Within another run, the slot has that one's listener, whose work ours does as well.
  if (const std::string holder = system::variable(listener::kSlot);
      !ends_with(holder, kListenerName))
    variables[listener::kHolderVariable] = holder;
  if (stop)
    variables[listener::kStopVariable] = "1";
  return variables;
}

} // namespace

Ending run_watched(const Options& options) {
  print_to(stderr);
  if (options.report_file) // fails before a long run, and leaves no earlier report to be believed
    write_report(*options.report_file, "", std::ios::trunc);
  const RunFolder folder;
  const std::string records = (fs::path(folder.path()) / "records").string();
  write_report(records, "", std::ios::trunc);

  Child child(options.command, listener_variables(records, options.stop));
  Watch watch(records, find_program(options.command.front()), options.stop);
  std::optional<Ending> ended;
  while (!(ended = child.wait_for(std::chrono::milliseconds(20))))
    watch.look();
  watch.finish();

  const bool was_stopped = watch.has_killed() && ended->signal == kKilled;
  const Ending ending =
      (was_stopped ? Ending() : *ended).with_fault(!watch.findings().faults.empty());
  print_ending(watch.findings(), watch.processes());
  if (options.report_file)
    write_report(*options.report_file,
                 run_json(watch.findings(), watch.processes(), ending.code) + "\n",
                 std::ios::trunc);
  return ending;
}

} // namespace cuda_arch
