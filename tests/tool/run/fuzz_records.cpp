// The reader of the listener's records: any bytes are survived, in pieces of any size, and any text
// that the listener writes comes back as it was.
#include <cstdlib>

#include "run/listener/protocol.hpp"
#include "run/listener/writer.hpp"
#include "run/processes.hpp"

using namespace cuda_arch;

namespace {

std::string summary(Text bytes, size_t piece) {
  Processes heard;
  for (size_t start = 0; start < bytes.size(); start += piece)
    heard.read(bytes.substr(start, piece));
  heard.finish();
  Strings parts{std::to_string(heard.damaged)};
  for (const Process& process : heard.all)
    parts.push_back(std::to_string(process.files.size()) + (process.is_eager() ? "eager" : ""));
  for (const LoggedFailure& failure : heard.take_failures())
    parts.push_back(failure.kernel + failure.asker.value_or(LoadedFile()).path);
  std::sort(parts.begin(), parts.end());
  return join(parts, "\n");
}

bool comes_back(const std::string& text) {
  Processes heard;
  listener::Writer writer(1, 2);
  writer.record(listener::kArrived).number(13000).number(1).number(0);
  writer.record(listener::kSetting).text("name").text(text.c_str());
  writer.finish([&](const char* bytes, size_t size) {
    heard.read({bytes, size});
    return true;
  });
  return !heard.damaged && heard.all.size() == 1 && heard.all[0].settings["name"] == text;
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  const Text bytes(data, size);
  if (summary(bytes, size) != summary(bytes, 7) ||
      !comes_back(std::string(bytes.substr(0, bytes.find('\0')))))
    std::abort();
  return 0;
}
