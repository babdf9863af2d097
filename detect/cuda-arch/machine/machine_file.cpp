#include <nlohmann/json.hpp>
#include <sstream>

#include "machine/describe.hpp"

namespace cuda_arch {
namespace {

using nlohmann::json;

// Empty if it is null or missing. People write 8.6 for "8.6".
std::string member(const json& object, const char* key) {
  if (!object.contains(key) || object[key].is_null())
    return "";
  if (object[key].is_structured())
    throw Error(std::string("\"") + key + "\" must be a string");
  return object[key].is_string() ? object[key].get<std::string>() : object[key].dump();
}

Driver read_driver(const json& machine, const Driver& fallback) {
  if (!machine.contains("driver") || machine["driver"].is_null())
    return fallback;
  if (!machine["driver"].is_object())
    throw Error(R"("driver" must be like {"cuda": "12.4"})");
  const std::string cuda = member(machine["driver"], "cuda");
  const Driver driver{Version::parse(trim(cuda)), member(machine["driver"], "version")};
  if (!driver.cuda && !cuda.empty())
    throw Error("\"cuda\" is " + cuda + ", not a string like \"12.4\"");
  if (!driver.cuda && !driver.version.empty() && !Driver::is_number(driver.version))
    throw Error("\"version\" is " + driver.version + ", not like \"550.54.14\"");
  return driver.given() ? driver : fallback;
}

void read_document(const json& machine, const Driver& fallback, Gpus& gpus) {
  const std::string schema = member(machine, "schema");
  if (!schema.empty() && schema != "1")
    throw Error("its schema is " + schema + ", and this cuda-arch reads schema 1");
  if (!machine.contains("gpus") || !machine["gpus"].is_array())
    throw Error(R"(a machine file needs "gpus", a list like [{"capability": "8.6"}])");
  if (machine["gpus"].empty()) {
    const std::string problem = member(machine, "problem");
    throw Error("a machine in it has no GPU" + (problem.empty() ? "" : ": " + problem));
  }

  const Driver driver = read_driver(machine, fallback);
  for (const json& entry : machine["gpus"]) {
    const std::string text = member(entry, "capability");
    const int capability = read_capability(text);
    if (capability == 0)
      throw Error(R"(a GPU's "capability" is ")" + text + R"(", not a string like "8.6")");
    add_gpu(gpus, make_gpu(member(entry, "name"), capability, driver));
  }
}

// A brace in a banner is not followed by a key.
size_t next_document(Text text, size_t from) {
  size_t at = text.find('{', from);
  for (; at != Text::npos; at = text.find('{', at + 1)) {
    const size_t next = text.find_first_not_of(" \t\r\n", at + 1);
    if (next == Text::npos || text[next] == '"')
      break;
  }
  return at;
}

} // namespace

Gpus read_machine_files(Text text, const Driver& fallback) {
  Gpus gpus;
  std::istringstream stream{std::string(text)};
  for (size_t at = next_document(text, 0); at != Text::npos;
       at = next_document(text, static_cast<size_t>(stream.tellg()))) {
    json machine;
    try {
      stream.seekg(static_cast<std::streamoff>(at)) >> machine;
    } catch (const json::exception& error) {
      throw Error("not valid JSON: " + std::string(after(error.what(), "] ").substr(0, 200)));
    }
    read_document(machine, fallback, gpus);
  }
  if (gpus.empty())
    throw Error(R"(not a machine file, which is like {"gpus": [{"capability": "8.6"}]})");
  return gpus;
}

} // namespace cuda_arch
