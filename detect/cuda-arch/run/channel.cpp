#include "run/channel.hpp"

#include <chrono>
#include <random>

#include "base/system.hpp"
#include "env/disk.hpp"
#include "run/listener/protocol.hpp"

namespace cuda_arch {
namespace {

constexpr std::chrono::hours kBackdated{48};

void make_empty_file(const std::string& path, fs::perms permissions) {
  if (!std::ofstream(fs::path(path)))
    throw Error("cannot write " + path + ". Set TMPDIR to a folder with room");
  std::error_code ignored; // some file systems have no permissions
  fs::permissions(path, permissions, ignored);
  fs::last_write_time(path, fs::file_time_type::clock::now() - kBackdated, ignored);
}

} // namespace

// Other users can enter the folder but not list it, so only those under the command know the names.
Channel::Channel() : outer(system::variable(listener::kRecordsVariable)) {
  std::random_device random;
  path = (fs::path(folder.path()) / (std::to_string(random()) + std::to_string(random()))).string();
  const fs::perms own = fs::perms::owner_read | fs::perms::owner_write;
  make_empty_file(path, own);
  for (const char* suffix : {listener::kUnheardSuffix, listener::kFailedSuffix})
    make_empty_file(path + suffix, own | fs::perms::group_write | fs::perms::others_write);
  std::error_code ignored;
  untouched = fs::last_write_time(path + listener::kFailedSuffix, ignored);
  fs::permissions(folder.path(), fs::perms::group_exec | fs::perms::others_exec,
                  fs::perm_options::add, ignored);
}

std::string Channel::read() {
  if (!records.is_open())
    records.open(fs::path(path), std::ios::binary);
  records.clear();
  records.seekg(position); // a C library may remember that it was at the end
  std::string bytes(1 << 14, '\0');
  records.read(bytes.data(), static_cast<std::streamsize>(bytes.size()));
  position += records.gcount();
  bytes.resize(static_cast<size_t>(records.gcount()));
  if (!bytes.empty() && is_file(outer))
    pass_on(bytes);
  return bytes;
}

// In whole lines and in one write, as other processes append there too.
void Channel::pass_on(Text bytes) {
  unpassed += bytes;
  const size_t size = unpassed.rfind('\n') + 1;
  std::ofstream file;
  file.rdbuf()->pubsetbuf(nullptr, 0);
  file.open(fs::path(outer), std::ios::binary | std::ios::app);
  file.write(unpassed.data(), static_cast<std::streamsize>(size));
  unpassed.erase(0, size);
}

bool Channel::was_touched(const char* suffix) const {
  std::error_code ignored; // which gives the earliest time
  return fs::last_write_time(path + suffix, ignored) > untouched;
}

void Channel::answer(const Process& process, uint64_t serial, bool stop) const {
  std::string name = path;
  for (const uint64_t number : {process.id, process.birth, serial})
    name += "." + std::to_string(number);
  std::ofstream(fs::path(name + (stop ? listener::kStopSuffix : listener::kGoSuffix))).close();
}

} // namespace cuda_arch
