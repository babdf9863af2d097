// Following the processes under a command, and telling each fault as it is found.
#pragma once

#include <chrono>

#include "run/channel.hpp"
#include "run/logged.hpp"

namespace cuda_arch {

class Watch {
public:
  // `program` is the command's, if it was found.
  Watch(Channel& from, const std::string& program, bool stop)
      : channel(from), command(program), stops(stop), inquiry(program) {}

  // Reads what is new. To be called many times a second.
  void look();
  // Once the command has ended.
  void finish();

  const Findings& findings() const { return inquiry.findings; }
  const std::deque<Process>& processes() const { return heard.all; }
  // Whether --stop has had to kill a process.
  bool has_killed() const { return killed; }

private:
  using Clock = std::chrono::steady_clock;

  Channel& channel;
  std::string command;
  bool stops;
  Processes heard;
  Inquiry inquiry;
  FileJudge files{inquiry};

  std::map<const Process*, size_t> judged; // how many files each had then
  std::set<const Process*> ended;
  size_t told = 0;
  bool killed = false;
  Clock::time_point last_record;
  Clock::time_point last_told;
  Clock::time_point next_scan;

  void read_records();
  void note_unheard();
  void explain_failures();
  bool scan_processes();
  static bool scan(Process& process);
  void judge_files();
  void note_gaps();
  void tell();
  void release_exiting();
  void stop_faulty();
};

} // namespace cuda_arch
