#include "run/processes.hpp"

#include <charconv>
#include <utility>

#include "base/system.hpp"
#include "binary/loader.hpp"
#include "run/listener/log_lines.hpp"
#include "run/listener/protocol.hpp"

namespace cuda_arch {

const char* const kListenerName =
    system::kWindows ? "cuda-arch-listener.dll" : "cuda-arch-listener.so";

namespace {

constexpr size_t kLongestRecord = 1 << 20;

Version version_of_driver(uint64_t number) {
  return {static_cast<int>(number / 1000 % 1000), static_cast<int>(number % 1000 / 10)};
}

} // namespace

// Takes them from the front. Throws if one is missing or malformed.
class Processes::Fields {
public:
  explicit Fields(Text line) : parts(split(line, '\t')) {}

  bool any_left() const { return next < parts.size(); }

  uint64_t number() { return parse(take(), 10); }

  int small_number() { return static_cast<int>(std::min<uint64_t>(number(), 999999)); }

  std::string text() {
    std::string value;
    for (Text rest = take(); !rest.empty();) {
      const bool is_escape = rest[0] == '%' && rest.size() >= 3;
      value += is_escape ? static_cast<char>(parse(rest.substr(1, 2), 16)) : rest[0];
      rest.remove_prefix(is_escape ? 3 : 1);
    }
    return value;
  }

private:
  std::vector<Text> parts;
  size_t next = 0;

  Text take() { return any_left() ? parts[next++] : throw Error("a field is missing"); }

  static uint64_t parse(Text digits, int base) {
    uint64_t value = 0;
    const std::from_chars_result read =
        std::from_chars(digits.data(), digits.data() + digits.size(), value, base);
    return read.ec == std::errc() && read.ptr == digits.data() + digits.size()
               ? value
               : throw Error("not a number");
  }
};

bool Process::is_eager() const {
  return std::any_of(listener::kLoadingModes.begin(), listener::kLoadingModes.end(),
                     [&](const char* name) {
                       return settings.count(name) && lower(settings.at(name)) == listener::kEager;
                     });
}

bool Process::has_unseen_driver() const {
  return !cuda || cuda > version_of_driver(listener::kNewestSeen);
}

bool Process::is_go_between(Text path) const {
  const std::string name =
      lower(path.substr(path.find_last_of(system::kWindows ? "/\\" : "/") + 1));
  for (const Text start :
       {"libcudart-", "libc-2.", "libpthread-2.", "libffi.", "libffi-", "_ctypes."})
    if (starts_with(name, start))
      return true;
  const bool is_drivers = starts_with(name, "libnvidia-") && contains(name, ".so.");
  return path == driver || is_drivers || is_system_library(name) ||
         starts_with(name, kListenerName) ||
         is_one_of(name, {"nvcuda64.dll", "ntdll.dll", "kernel32.dll", "kernelbase.dll"});
}

void Process::add(const LoadedFile& file) {
  const auto namesake = files.lower_bound({file.path, 0});
  const bool was_seen = !file.stamp && namesake != files.end() && namesake->path == file.path;
  if (!was_seen && !is_go_between(file.path))
    files.insert(file);
}

void Processes::read(Text bytes) {
  for (size_t end = bytes.find('\n'); end != Text::npos; end = bytes.find('\n')) {
    unread += bytes.substr(0, end);
    bytes.remove_prefix(end + 1);
    try {
      if (!unread.empty())
        read_record(unread);
    } catch (const Error&) {
      ++damaged;
    }
    unread.clear();
  }
  if (unread.size() <= kLongestRecord)
    unread += bytes;
}

void Processes::read_record(Text line) {
  if (line.size() > kLongestRecord)
    throw Error("too long");
  Fields fields(line);
  const std::string kind = fields.text();
  Process process;
  process.id = fields.number();
  process.birth = fields.number();
  const std::pair key(process.id, process.birth);
  if (kind == listener::kArrived) { // which it does again after exec
    process.cuda = version_of_driver(fields.number());
    process.has_callback = fields.number() != 0;
    const uint64_t in_driver = fields.number();
    live[key] = {&all.emplace_back(std::move(process)), in_driver, {}};
    return;
  }
  const auto from = live.find(key);
  if (from == live.end())
    throw Error("its process has not arrived");
  if (kind == listener::kSetting) {
    const std::string name = fields.text();
    from->second.process->settings[name] = fields.text();
  } else if (kind == listener::kFiles) {
    from->second.regions.clear();
  } else if (kind == listener::kFile) {
    read_file(fields, from->second);
  } else if (kind == listener::kFailure) {
    read_failure(fields, from->second);
  } else if (kind == listener::kLeft) {
    from->second.process->has_left = true;
    from->second.process->has_unloaded = fields.number() != 0;
    from->second.process->has_used_gpu |= fields.number() != 0;
  } else if (kind == listener::kWaiting) {
    from->second.process->waiting.push_back(fields.number());
  } else {
    throw Error("an unknown kind");
  }
}

void Processes::read_file(Fields& fields, Live& from) {
  const uint64_t start = fields.number();
  Region region;
  region.end = fields.number();
  region.file.stamp = fields.number();
  region.file.path = fields.text();
  if (start <= from.in_driver && from.in_driver < region.end)
    from.process->driver = region.file.path;
  from.process->add(region.file);
  from.regions[start] = std::move(region);
}

void Processes::read_failure(Fields& fields, const Live& from) {
  const std::pair<const Process*, uint64_t> thread(from.process, fields.number());
  LoggedFailure failure;
  failure.process = from.process;
  failure.capability = fields.small_number();
  failure.error = fields.small_number();
  failure.call = fields.text();
  failure.kernel = fields.text();
  failure.is_cut = fields.number() != 0;
  from.process->has_used_gpu |= failure.capability != 0;
  while (fields.any_left() && !failure.asker) {
    const uint64_t address = fields.number();
    const auto next = from.regions.upper_bound(address);
    if (next == from.regions.begin())
      continue;
    const Region& region = std::prev(next)->second;
    if (address <= region.end && !from.process->is_go_between(region.file.path))
      failure.asker = region.file;
  }

  if (auto earlier = begun.extract(thread)) {
    LoggedFailure& before = earlier.mapped();
    const bool goes_on =
        before.asker == failure.asker && (before.kernel.empty() || before.kernel == failure.kernel);
    if (!goes_on)
      whole.push_back(std::move(before));
  }
  if (failure.error)
    whole.push_back(std::move(failure));
  else
    begun[thread] = std::move(failure);
}

void Processes::settle() {
  for (auto& [thread, failure] : std::exchange(begun, {}))
    whole.push_back(std::move(failure));
}

void Processes::finish() {
  read("\n");
  settle();
}

std::vector<LoggedFailure> Processes::take_failures() {
  return std::exchange(whole, {});
}

} // namespace cuda_arch
