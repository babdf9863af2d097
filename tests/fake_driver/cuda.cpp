// The few calls of the CUDA driver API that the probe and the listener make. With WITHOUT_LOG it is
// a driver from before 575.
#include <utility>

#include "loader.hpp"
#include "script.hpp"

namespace {

// CUDA_VISIBLE_DEVICES as the real driver reads indices: the list ends at the first invalid one.
std::vector<fake::Gpu> visible() {
  std::vector<fake::Gpu> all = fake::gpus();
  all.erase(all.begin(), all.begin() + fake::denied());
  if (!std::getenv("CUDA_VISIBLE_DEVICES"))
    return all;
  std::vector<fake::Gpu> some;
  std::istringstream mask(fake::text("CUDA_VISIBLE_DEVICES"));
  for (size_t index = 0; mask >> index && index < all.size(); mask.ignore())
    some.push_back(all[index]);
  return some;
}

using LogCallback = void (*)(void* data, int level, char* message, size_t length);
std::vector<std::pair<LogCallback, void*>> subscribers;

void inject() {
  static bool is_done = false;
  const std::string path = fake::path_in("CUDA_INJECTION64_PATH");
  if (std::exchange(is_done, true) || path.empty())
    return;
  if (const auto start = fake::function<int()>(fake::load(path), "InitializeInjection"))
    start();
}

} // namespace

extern "C" {

int cuDriverGetVersion(int* version) {
  if (fake::number("FAKE_CUDA_STATUS") == 34)
    return 34;
  *version = fake::number("FAKE_CUDA");
  return 0;
}

#ifndef WITHOUT_LOG
int cuLogsRegisterCallback(LogCallback callback, void* data, void** /*handle*/) {
  subscribers.emplace_back(callback, data);
  return 0;
}
#endif

// Not the real driver's: writes a line to its log, cut as it would be.
void fakeLog(const char* text) {
  std::string line = std::string(text).substr(0, 255);
  for (const auto& [callback, data] : subscribers)
    callback(data, 0, line.data(), line.size());
}

int cuInit(unsigned /*flags*/) {
  inject();
  int status = fake::start("cuInit", "FAKE_CUDA_STATUS");
  status = status == 0 && visible().empty() ? 100 : status;
  if (status && fake::text("FAKE_FAULT") != "mute")
    fakeLog(("Returning " + std::to_string(status) + " (CUDA_ERROR) from cuInit").c_str());
  return status;
}

int cuDeviceGetCount(int* count) {
  *count = static_cast<int>(visible().size());
  return 0;
}

int cuDeviceGet(int* device, int ordinal) {
  *device = ordinal;
  return 0;
}

int cuDeviceGetAttribute(int* value, int attribute, int device) {
  const fake::Gpu gpu = visible().at(static_cast<size_t>(device));
  *value = attribute == 75 ? gpu.cc_major : gpu.cc_minor;
  return attribute == 75 || attribute == 76 ? 0 : 1;
}

int cuDeviceGetName(char* name, int size, int device) {
  return fake::copy(visible().at(static_cast<size_t>(device)).name, name,
                    static_cast<unsigned>(size));
}
}
