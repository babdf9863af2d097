#include "run/watch.hpp"

#include <utility>

#include "run/listener/process.hpp"
#include "run/listener/protocol.hpp"
#include "run/report.hpp"

namespace cuda_arch {

using namespace std::chrono_literals;

void Watch::look() {
  constexpr auto kLongestFailure = 500ms; // from the first line of the log to its last
  const bool any_ended = Clock::now() >= next_scan && scan_processes();
  read_records();
  if (any_ended || Clock::now() > last_record + kLongestFailure)
    heard.settle();
  explain_failures();
  release_exiting();
  judge_files();
  if (stops)
    stop_faulty();
}

void Watch::finish() {
  constexpr auto kLongAgo = 5s;
  const bool was_told_long_ago = told && Clock::now() > last_told + kLongAgo;
  read_records();
  heard.finish();
  explain_failures();

  note_gaps();
  note_unheard();
  judge_files();
  files.try_starts(heard.all);
  if (heard.all.empty() && !command.empty())
    files.judge_program(command);
  tell();

  Strings& notes = inquiry.findings.notes;
  const auto was_ended = [&](const Process& process) { return process.was_stopped; };
  if (const auto count = std::count_if(heard.all.begin(), heard.all.end(), was_ended))
    notes.push_back("--stop ended " + std::to_string(count) +
                    (count == 1 ? " process." : " processes."));
  if (was_told_long_ago)
    notes.push_back("cuda-arch found " + counted(told, "fault") + "; see above.");
}

// Takes all processes to have ended.
void Watch::note_gaps() {
  Strings& gaps = inquiry.findings.gaps;
  for (Process& process : heard.all) {
    const bool is_over = process.has_left || process.was_stopped;
    if (ended.insert(&process).second && !is_over && scan(process))
      add_once(gaps, "A process is still running, and no longer watched.");
    else if (!process.has_callback && !is_over)
      add_once(gaps, "A process ended abruptly, perhaps with files that were not seen.");
    else if (!process.has_callback && process.has_unloaded)
      add_once(gaps, "A process unloaded a library, which may not have been seen.");
  }
  if (heard.damaged)
    gaps.push_back(counted(heard.damaged, "record") + " could not be read.");
  if (!is_file(channel.records_path()))
    gaps.push_back("The command removed " + channel.records_path() + ".");
}

// The processes that could not write records.
void Watch::note_unheard() {
  const std::string whose = "process could not report, as when it is another user's";
  if (channel.was_touched(listener::kFailedSuffix)) {
    Fault fault;
    fault.gpu = Gpu();
    fault.reason = name(Outcome::not_covered);
    fault.cause = "the driver gave an error on starting, or on loading code";
    fault.unknown = "the " + whose;
    fault.remedies = {"start that process itself under `cuda-arch run --`, to learn more"};
    inquiry.findings.add(std::move(fault));
  } else if (channel.was_touched(listener::kUnheardSuffix)) {
    inquiry.findings.gaps.push_back("A " + whose + ".");
  }
}

void Watch::read_records() {
  for (std::string bytes = channel.read(); !bytes.empty(); bytes = channel.read()) {
    heard.read(bytes);
    last_record = Clock::now();
  }
}

void Watch::explain_failures() {
  for (const LoggedFailure& failure : heard.take_failures()) {
    explain_logged(failure, inquiry, files);
    tell();
  }
}

// The listener names a process's files only as it arrives and leaves, so this finds those that are
// unloaded before that, and those of a process that is killed. Returns whether any has ended.
bool Watch::scan_processes() {
  const Clock::time_point start = Clock::now();
  const size_t before = ended.size();
  for (Process& process : heard.all)
    if ((needs_judging(process) || !process.has_used_gpu) && !ended.count(&process) &&
        !scan(process))
      ended.insert(&process);
  next_scan = start + 100 * (Clock::now() - start); // reading a large process holds it up
  return ended.size() > before;
}

// Returns whether it is still running with the listener in it.
bool Watch::scan(Process& process) {
  std::vector<LoadedFile> mapped;
  const auto collect = [](const listener::Mapping& mapping, void* into) {
    static_cast<std::vector<LoadedFile>*>(into)->push_back({mapping.path, mapping.stamp});
  };
  if (process.id != listener::kSelf && listener::birth_of(process.id) == process.birth)
    listener::each_mapping(process.id, collect, &mapped);
  const auto is_listener = [](const LoadedFile& file) {
    return ends_with(file.path, kListenerName);
  };
  if (std::none_of(mapped.begin(), mapped.end(), is_listener))
    return false;
  for (const LoadedFile& file : mapped)
    process.add(file);
  process.has_used_gpu = process.has_used_gpu || listener::has_gpu_open(process.id);
  return true;
}

// A process with a log waits until its end, as the log can name the kernel.
void Watch::judge_files() {
  for (const Process& process : heard.all)
    if (process.has_started && (!process.has_callback || ended.count(&process)) &&
        std::exchange(judged.try_emplace(&process, SIZE_MAX).first->second, process.files.size()) !=
            process.files.size()) {
      files.judge(process);
      tell();
    }
}

void Watch::tell() {
  for (; told < inquiry.findings.faults.size(); ++told) {
    print_fault(inquiry.findings.faults[told]);
    last_told = Clock::now();
  }
}

void Watch::release_exiting() {
  for (Process& process : heard.all) {
    std::vector<uint64_t>& waiting = process.waiting;
    if (const auto exiting = std::find(waiting.begin(), waiting.end(), 0);
        exiting != waiting.end()) {
      waiting.erase(exiting);
      process.has_left = scan(process);
      channel.answer(process, 0, /*stop=*/false);
    }
  }
}

// A process that waits for a verdict ends itself, which saves its buffered output.
void Watch::stop_faulty() {
  const std::vector<Fault>& faults = inquiry.findings.faults;
  for (Process& process : heard.all) {
    const auto is_its = [&](const Fault& fault) { return fault.processes.count(&process) != 0; };
    const bool is_faulty = std::any_of(faults.begin(), faults.end(), is_its);
    for (const uint64_t serial : std::exchange(process.waiting, {})) {
      channel.answer(process, serial, is_faulty);
      process.was_stopped = is_faulty;
    }
    if (is_faulty && !process.was_stopped && !process.has_left && ended.insert(&process).second) {
      process.was_stopped = scan(process) && listener::terminate(process.id);
      killed = killed || process.was_stopped;
    }
  }
}

} // namespace cuda_arch
