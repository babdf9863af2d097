// From the listeners' records to processes and their failures. Nothing here touches the disk.
#pragma once

#include <deque>
#include <map>
#include <set>

#include "base/text.hpp"

namespace cuda_arch {

// A file as it was when a process had it loaded.
struct LoadedFile {
  std::string path;
  uint64_t stamp = 0; // 0 if it had been removed or replaced

  bool operator==(const LoadedFile& other) const {
    return path == other.path && stamp == other.stamp;
  }
  bool operator<(const LoadedFile& other) const {
    return std::tie(path, stamp) < std::tie(other.path, other.stamp);
  }
};

// One that has started CUDA.
struct Process {
  uint64_t id = 0;
  uint64_t birth = 0;
  Version cuda; // of its driver
  bool has_callback = false;
  bool has_left = false;     // by exit, and not killed or replaced
  bool has_unloaded = false; // a library, since it arrived
  bool was_stopped = false;
  std::vector<uint64_t> waiting;               // for a verdict, by serial number
  bool has_used_gpu = false;                   // so cuInit is known to have succeeded
  bool has_started = true;                     // cuInit was not seen to fail
  std::string driver;                          // the library
  std::map<std::string, std::string> settings; // of its environment
  std::set<LoadedFile> files;                  // all that it has had, but for the driver's

  // Whether the driver tries all code as soon as it can, and so logs what is never used.
  bool is_eager() const;
  // Whether its driver may word the log in another way than those that we know.
  bool has_unseen_driver() const;
  // Whether the file only passes on the calls of others, as the driver and the C library do.
  bool is_go_between(Text path) const;
  void add(const LoadedFile& file);
};

struct LoggedFailure {
  Process* process = nullptr;
  int capability = 0; // of the GPU, if the log says
  int error = 0;      // none if no call was seen to fail
  std::string call;
  std::string kernel;
  bool is_cut = false;
  std::optional<LoadedFile> asker; // the first on the stack that is not CUDA's or the system's
};

class Processes {
public:
  // The bytes need not end where a record does.
  void read(Text bytes);
  // Takes the failures that still lack their error to be whole.
  void settle();
  // Settles, as no more will come.
  void finish();
  // Those that have become whole since the last call.
  std::vector<LoggedFailure> take_failures();

  std::deque<Process> all;
  size_t damaged = 0; // records that could not be read

private:
  struct Region {
    uint64_t end = 0;
    LoadedFile file;
  };
  struct Live {
    Process* process = nullptr;
    uint64_t in_driver = 0;
    std::map<uint64_t, Region> regions; // by start
  };
  class Fields;

  std::string unread;
  std::map<std::pair<uint64_t, uint64_t>, Live> live;                 // by id and birth
  std::map<std::pair<const Process*, uint64_t>, LoggedFailure> begun; // by thread
  std::vector<LoggedFailure> whole;

  void read_record(Text line);
  static void read_file(Fields& fields, Live& from);
  void read_failure(Fields& fields, const Live& from);
};

// The listener's own file, by which it is known.
extern const char* const kListenerName;

} // namespace cuda_arch
