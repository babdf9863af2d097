#include "base/source.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <system_error>

namespace cuda_arch {

struct Source::Store {
  int descriptor = -1;
  std::string bytes;

  Store() = default;
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;
  ~Store() {
    if (descriptor >= 0)
      close(descriptor);
  }
};

Source::Source(std::string bytes) : length(bytes.size()) {
  auto memory = std::make_shared<Store>();
  memory->bytes = std::move(bytes);
  store = std::move(memory);
}

Source Source::open(const std::string& path) {
  auto file = std::make_shared<Store>();
  // Without O_NONBLOCK, opening a pipe would wait for its writer.
  file->descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  struct stat status{};
  if (file->descriptor < 0 || fstat(file->descriptor, &status) != 0)
    throw Error(std::generic_category().message(errno));
  if (!S_ISREG(status.st_mode))
    throw Error("not a regular file");
  Source source;
  source.store = std::move(file);
  source.length = static_cast<uint64_t>(status.st_size);
  return source;
}

Source Source::slice(uint64_t offset, uint64_t size, Text what) const {
  if (offset > length || size > length - offset)
    throw Error("truncated or corrupt: " + std::string(what) + " runs past the end");
  Source part = *this;
  part.start += offset;
  part.length = size;
  return part;
}

std::string Source::read(uint64_t offset, uint64_t size, Text what) const {
  return slice(offset, size, what).all();
}

std::string Source::peek(uint64_t offset, uint64_t size) const {
  if (offset >= length)
    return {};
  size = std::min(size, length - offset);
  if (store->descriptor < 0)
    return store->bytes.substr(start + offset, size);

  std::string bytes(size, '\0');
  for (uint64_t done = 0; done < size;) {
    const auto position = static_cast<off_t>(start + offset + done);
    const ssize_t count = pread(store->descriptor, &bytes[done], size - done, position);
    if (count <= 0)
      throw Error(count ? std::generic_category().message(errno) : "it shrank while being read");
    done += static_cast<uint64_t>(count);
  }
  return bytes;
}

Text string_at(Text table, uint64_t offset) {
  if (offset > table.size())
    throw Error("corrupt: a name lies outside its string table");
  return before(table.substr(offset, 4096), Text("\0", 1));
}

} // namespace cuda_arch
