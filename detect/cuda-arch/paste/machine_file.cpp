#include <nlohmann/json.hpp>

#include "paste/machine.hpp"

namespace cuda_arch {
namespace {

using nlohmann::json;

// Empty if it is null or missing.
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
  const std::string version = member(machine["driver"], "version");
  const std::string number = Driver::read(version).version;
  const Driver driver{Driver::read(cuda).cuda, number.empty() ? version : number};
  if (!driver.cuda && !trim(cuda).empty())
    throw Error("\"cuda\" is " + cuda + ", not a string like \"12.4\"");
  if (!driver.cuda && !version.empty() && number.empty())
    throw Error("\"version\" is " + version + ", not like \"550.54.14\"");
  return driver.given() ? driver : fallback;
}

// Its GPUs, without a driver where it gives none.
Gpus read_document(const json& machine) {
  const std::string schema = member(machine, "schema");
  if (!is_one_of(schema, {"", "1", "1.0"}))
    throw Error("its schema is " + schema + ", and this cuda-arch reads schema 1");
  if (!machine.contains("gpus") || !machine["gpus"].is_array())
    throw Error(R"(a machine file needs "gpus", a list like [{"capability": "8.6"}])");
  if (machine["gpus"].empty()) {
    const std::string problem = member(machine, "problem");
    throw Error("a machine in it has no GPU" + (problem.empty() ? "" : ": " + problem));
  }

  const Driver driver = read_driver(machine, {});
  Gpus gpus;
  for (const json& entry : machine["gpus"]) {
    const std::string text = member(entry, "capability");
    const int capability = read_capability(text);
    if (capability == 0)
      throw Error(R"(a GPU's "capability" is ")" + text + R"(", not a string like "8.6")");
    add_gpu(gpus, make_gpu(member(entry, "name"), capability, read_driver(entry, driver)));
  }
  return gpus;
}

// A number that starts a value of the JSON text, or follows its first words, with the keys that
// lead to it in lower case.
struct Statement {
  Strings keys;
  std::string value;
};

bool has_any(Text key, std::initializer_list<Text> parts) {
  return std::any_of(parts.begin(), parts.end(), [&](Text part) { return contains(key, part); });
}

// If the machine has `none` under the right key, that is any number under a key that speaks of one,
// and what looks like a driver's number anywhere. Else it is a driver's number under such a key, or
// a CUDA version under "cuda".
bool may_state_a_driver(const Statement& statement, bool none) {
  const std::string& key = statement.keys.back();
  if (has_any(replace_all(key, "update", ""), {"toolkit", "nvcc", "runtime", "cap", "arch", "core",
                                               "date", "library", "model", "mlx", "ofed"}))
    return false;
  const Driver driver = Driver::read(statement.value);
  const bool speaks_of_one = has_any(join(statement.keys, " "), {"driver", "drv"});
  if (!none)
    return speaks_of_one && (contains(key, "cuda") || !driver.version.empty());
  const size_t parts = dotted_numbers(driver.version).size();
  return speaks_of_one || (contains(key, "cuda") && driver.cuda) || parts > 2 ||
         (parts == 2 && has_any(key, {"version", "nvidia", "smi", "kernel"}));
}

// A driver under a key that is not read must not be passed over, if it is older than those of the
// GPUs or they have none. The module's declared/StrayDriver.cmake does the same.
void check_stray_driver(const std::vector<Statement>& statements, const Gpus& gpus) {
  const bool none =
      std::none_of(gpus.begin(), gpus.end(), [](const Gpu& gpu) { return gpu.driver.given(); });
  for (const Statement& statement : statements) {
    if (!may_state_a_driver(statement, none))
      continue;
    const Driver stated = Driver::read(statement.value);
    const Version cuda = stated.cuda ? stated.cuda : Driver::numbered(stated.version).cuda;
    const auto covers = [&](const Gpu& gpu) {
      return (gpu.driver.cuda && cuda >= gpu.driver.cuda) ||
             (!stated.version.empty() && stated.version == gpu.driver.version);
    };
    if (none || (cuda && std::none_of(gpus.begin(), gpus.end(), covers)))
      throw Error(statement.value + " under \"" + statement.keys.back() +
                  "\" would not be read. Write " +
                  R"("driver": {"cuda": "12.4"} or "driver": {"version": "550.54.14"})");
  }
}

} // namespace

void read_machine_file(const std::string& object, const Driver& fallback, Gpus& gpus) {
  // The parser would keep only the last.
  if (contains(after(replace_all(object, " ", ""), R"("gpus":[)"), R"("gpus":[)"))
    throw Error(R"(a machine in it has "gpus" twice)");
  // The parsed document keeps only the last of two equal keys, so each member is noted as it comes.
  std::vector<Statement> statements;
  Strings keys;
  const auto note = [&](int depth, json::parse_event_t event, const json& parsed) {
    constexpr int kDeepest = 8; // so that the cost does not grow with the nesting
    if (depth > kDeepest || !parsed.is_string())
      return true;
    keys.resize(std::min(keys.size(), static_cast<size_t>(depth)));
    if (event == json::parse_event_t::key) {
      keys.resize(static_cast<size_t>(depth));
      keys.back() = lower(parsed.get<std::string>()).substr(0, 64);
    } else if (const std::string value = lower(parsed.get<std::string>()); !keys.empty()) {
      const Text rest = Text(value).substr(
          std::min(value.find_first_not_of("abcdefghijklmnopqrstuvwxyz "), value.size()));
      if (const Text number = rest.substr(0, rest.find_first_not_of("0123456789."));
          !number.empty() && number[0] != '.')
        statements.push_back({keys, std::string(number)});
    }
    return true;
  };
  json machine;
  try {
    machine = json::parse(object, note, /*allow_exceptions=*/true, /*ignore_comments=*/true);
  } catch (const json::exception& error) {
    throw Error("not valid JSON: " + std::string(after(error.what(), "] ").substr(0, 200)));
  }
  const Gpus found = read_document(machine);
  check_stray_driver(statements, found);
  for (const Gpu& gpu : found)
    add_gpu(gpus, gpu.driver.given() ? gpu : make_gpu(gpu.name, gpu.capability, fallback));
}

} // namespace cuda_arch
