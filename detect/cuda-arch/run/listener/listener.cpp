// The library that the driver loads into each process under `cuda-arch run`. It passes on what the
// driver's log says of code that does not load, and leaves all else to the program.
//
// It takes no lock, as the driver may hold one of its own and the process may fork at any time.
#include <strings.h>
#include <unistd.h>
#include <utime.h>

#include <atomic>
#include <cerrno>
#include <cinttypes>
#include <cstdio>

#include "run/listener/departures.hpp"
#include "run/listener/host.hpp"
#include "run/listener/log_lines.hpp"
#include "run/listener/process.hpp"
#include "run/listener/protocol.hpp"
#include "run/listener/writer.hpp"

namespace cuda_arch::listener {
namespace {

constexpr int kFrames = 48;

// Set on arrival.
const char* records_path;
int cuda_version;
bool has_callback;
bool is_eager;
bool stops;
uint64_t unloaded_before;
void* in_driver;

std::atomic<uint64_t> announced_process; // a fork has to announce itself anew
std::atomic<uint64_t> announced_birth;
std::atomic<uint64_t> announced_generation;
std::atomic<bool> hears_unloads;
std::atomic<bool> is_ending;
std::atomic<bool> has_complained;
std::atomic<uint64_t> questions;
std::array<std::atomic<uint64_t>, 1024> sent; // hashes, as a loop may fail a million times

// What the log has said on one thread since a call last returned an error.
struct Attempt {
  int capability;
  bool is_cut;
  char kernel[kLongestLine];
};
thread_local Attempt attempt;

template <typename Function>
Function* as(void* address) {
  return reinterpret_cast<Function*>(address);
}

int leading_number(const char* text) {
  return static_cast<int>(std::strtoul(text, nullptr, 10) % 1000000);
}

bool touch(const char* suffix) {
  char path[4096];
  std::snprintf(path, sizeof path, "%s%s", records_path, suffix);
  return utime(path, nullptr) == 0;
}

void add_arrival(Writer& writer) {
  writer.record(kArrived).number(static_cast<uint64_t>(cuda_version)).number(has_callback);
  writer.number(reinterpret_cast<uintptr_t>(in_driver));
  for (const char* name : kSettings)
    if (char* value = copy_variable(name)) {
      writer.record(kSetting).text(name).text(value);
      std::free(value);
    }
}

void add_files(Writer& writer) {
  const auto add = [](const Mapping& mapping, void* to) {
    Writer& record = static_cast<Writer*>(to)->record(kFile);
    record.number(mapping.start).number(mapping.end);
    record.number(mapping.stamp).text(mapping.path);
  };
  each_mapping(kSelf, add, &writer.record(kFiles));
}

// Sends what is new of the process and its files, and then what `add` writes.
template <typename Add>
bool send(uint64_t generation, Add add) {
  const uint64_t process = own_process();
  const bool is_new = process != announced_process;
  const uint64_t birth = birth_of(kSelf);
  Writer writer(process, birth);
  if (is_new)
    add_arrival(writer);
  if (is_new || generation != announced_generation)
    add_files(writer);
  add(writer);
  if (!writer.finish(append_records))
    return false;
  announced_birth = birth;
  announced_process = process;
  announced_generation = generation;
  return true;
}

// Returns whether it is new.
bool send_failure(int status, const char* call) {
  void* frames[kFrames];
  const int depth = read_stack(frames, kFrames);
  const uint64_t generation = library_generation();

  uint64_t hash = own_process();
  const auto mix = [&](uint64_t value) { hash = (hash ^ hash >> 29 ^ value) * 0x9E3779B97F4A7C15; };
  mix(generation);
  mix(static_cast<uint64_t>(status) << 32 | static_cast<uint64_t>(attempt.capability));
  for (const char* letter = attempt.kernel; *letter; ++letter)
    mix(static_cast<unsigned char>(*letter));
  for (int i = 0; i < depth; ++i)
    mix(reinterpret_cast<uintptr_t>(frames[i]));
  std::atomic<uint64_t>& slot = sent[(hash >> 32) % sent.size()];
  if (slot == hash)
    return false;

  const auto add_failure = [&](Writer& writer) {
    writer.record(kFailure).number(own_thread()).number(static_cast<uint64_t>(attempt.capability));
    writer.number(static_cast<uint64_t>(status)).text(call);
    writer.text(attempt.kernel).number(attempt.is_cut);
    for (int i = 0; i < depth; ++i)
      writer.number(reinterpret_cast<uintptr_t>(frames[i]));
  };
  // A sound process logs failures if it is eager.
  if (!send(generation, add_failure) && status && !is_eager && !touch(kFailedSuffix) &&
      !has_complained.exchange(true))
    std::fprintf(stderr,
                 "cuda-arch: CUDA gave error %d in a process that has outlived its run, or cannot "
                 "reach it.\n",
                 status);
  slot = hash;
  return true;
}

// Gives up after 30 seconds, in case the reader has been killed. It is safe in a signal handler.
void await_answer(uint64_t serial) {
  const auto is_told = [&](const char* suffix) {
    char path[4096];
    std::snprintf(path, sizeof path, "%s.%" PRIu64 ".%" PRIu64 ".%" PRIu64 "%s", records_path,
                  own_process(), announced_birth.load(), serial, suffix);
    return stamp_of(path) != 0;
  };
  for (int tries = 0; tries < 6000 && !is_told(kGoSuffix) && stamp_of(records_path); ++tries) {
    if (is_told(kStopSuffix)) {
      is_ending = true;
      end_process();
    }
    usleep(5000);
  }
}

// Only the reader can tell a fault from a library's probe.
void await_verdict() {
  const uint64_t serial = ++questions;
  if (send(library_generation(), [&](Writer& writer) { writer.record(kWaiting).number(serial); }))
    await_answer(serial);
}

void note_kernel(const char* rest) {
  const size_t size = std::strcspn(rest, ")");
  std::memcpy(attempt.kernel, rest, size);
  attempt.kernel[size] = '\0';
  attempt.is_cut = rest[size] == '\0';
}

void on_return(const char* rest) {
  const int status = leading_number(rest);
  const char* call = std::strstr(rest, kReturnCall);
  call = call ? past(call, kReturnCall) : "";
  if (status &&
      (is_load_error(status) || is_start(call) || (attempt.capability && needs_code(call)))) {
    // Under eager loading even a sound process has thousands, too many to wait for.
    if (send_failure(status, call) && stops && !is_eager)
      await_verdict();
  }
  attempt.capability = 0;
}

void on_line(const char* line) {
  const char* kernel = past(line, kKernelLine);
  if (kernel && !is_internal(kernel)) {
    note_kernel(kernel);
    if (attempt.capability)
      send_failure(0, "");
    return;
  }
  if (const char* rest = past(line, kReturnLine))
    on_return(rest);
  // A kernel's name counts only for the line that follows it.
  attempt.kernel[0] = '\0';
  attempt.is_cut = false;
  if (const char* rest = past(line, kNoCodeLine)) {
    attempt.capability = leading_number(rest);
    send_failure(0, "");
  }
}

void on_log(void* /*data*/, int /*level*/, char* message, size_t length) {
  const int saved = errno;
  char line[kLongestLine];
  const size_t size = strnlen(message, length < sizeof line ? length : sizeof line - 1);
  std::memcpy(line, message, size);
  line[size] = '\0';
  line[std::strcspn(line, "\n")] = '\0';
  on_line(line);
  errno = saved;
}

bool is_set(const char* name, const char* to) {
  char* value = copy_variable(name);
  const bool is_equal = value && strcasecmp(value, to) == 0;
  std::free(value);
  return is_equal;
}

void listen() {
  records_path = copy_variable(kRecordsVariable);
  if (!records_path)
    return;
  open_records(records_path);
  void* frame = nullptr;
  read_stack(&frame, 1); // the first call loads a library, which could deadlock in the callback
  stops = is_set(kStopVariable, "1");
  for (const char* name : kLoadingModes)
    is_eager = is_eager || is_set(name, kEager);
  unloaded_before = libraries_unloaded();
  in_driver = driver_function("cuDriverGetVersion");
  if (in_driver)
    as<int(int*)>(in_driver)(&cuda_version);
  void* handle = nullptr;
  if (void* subscribe = driver_function(kSubscribe))
    has_callback =
        as<int(decltype(on_log)*, void*, void**)>(subscribe)(on_log, nullptr, &handle) == 0;
  if (!send(library_generation(), [](Writer&) {}))
    touch(kUnheardSuffix);
  else if (stops && !has_callback)
    await_verdict();
}

int start_holder() {
  char* holder = copy_variable(kHolderVariable);
  void* start = holder ? library_function(holder, "InitializeInjection") : nullptr;
  std::free(holder);
  return start ? as<int()>(start)() : 1;
}

__attribute__((destructor)) void leave() {
  if (own_process() == announced_process)
    send(library_generation(), [](Writer& writer) {
      writer.record(kLeft)
          .number(!hears_unloads && libraries_unloaded() != unloaded_before)
          .number(has_gpu_open(kSelf));
    });
}

bool has_no_log() {
  return own_process() == announced_process && !has_callback;
}

} // namespace

void before_unload() {
  if (!has_no_log())
    return;
  hears_unloads = true;
  if (const uint64_t generation = library_generation(); generation != announced_generation)
    send(generation, [](Writer&) {});
}

// Naming the files takes memory, so the reader is asked to look at them.
void before_abrupt_exit() {
  if (!has_no_log() || is_ending.exchange(true))
    return;
  char record[128];
  const int size = std::snprintf(record, sizeof record, "\n%s\t%" PRIu64 "\t%" PRIu64 "\t0\n",
                                 kWaiting, own_process(), announced_birth.load());
  if (append_records(record, static_cast<size_t>(size)))
    await_answer(0);
}

} // namespace cuda_arch::listener

#ifdef _WIN32
#define CUDA_ARCH_EXPORT __declspec(dllexport)
#else
#define CUDA_ARCH_EXPORT __attribute__((visibility("default")))
#endif

// The driver calls this within cuInit.
extern "C" CUDA_ARCH_EXPORT int InitializeInjection() {
  using namespace cuda_arch::listener;
  static std::atomic<bool> has_arrived; // the holder of the slot may chain to us in turn
  if (has_arrived.exchange(true))
    return 1;
  const int result = start_holder();
  listen();
  return result;
}
