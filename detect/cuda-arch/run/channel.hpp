// The files through which the listeners of one run report (listener/protocol.hpp).
#pragma once

#include <filesystem>
#include <fstream>

#include "child/places.hpp"
#include "run/processes.hpp"

namespace cuda_arch {

class Channel {
public:
  Channel();

  const std::string& records_path() const { return path; }
  // Some of the bytes that are new, or none. Call it only once the command has started, or that
  // would inherit the descriptors.
  std::string read();
  // Whether a process has touched the file with that suffix.
  bool was_touched(const char* suffix) const;
  // Tells a process that waits whether to stop.
  void answer(const Process& process, uint64_t serial, bool stop) const;

private:
  RunFolder folder;
  std::string path;
  std::filesystem::file_time_type untouched;
  std::ifstream records;
  std::streamoff position = 0;
  std::string outer; // the records of a `cuda-arch run` around this one
  std::string unpassed;

  void pass_on(Text bytes);
};

} // namespace cuda_arch
