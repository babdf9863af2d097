// The module's JSON tables, compiled in. They are parsed on first use.
#pragma once

#include <map>

#include "base/text.hpp"

namespace cuda_arch {

// tests/compatibility.schema.json describes the members.
struct Capability {
  std::string generation;
  bool tegra = false;
  bool torch = false;
  Version first;
  Version last;
  std::string last_driver_branch;
  Version last_driver_cuda;
  bool last_driver_unverified = false;
  int family = 0;
  int builds_as = 0;
  int formerly = 0;
  Version desktop_sass_from;
  std::map<Version, Version> upgrades;
};

struct Toolkit {
  Version ptx_isa;
  int driver = 0;
  bool driver_only = false;
  std::string later_minors_need;
  std::string later_minors_need_on_windows;
};

// The CUDA version from which each holds.
struct Since {
  // A driver runs the SASS of later toolkits of its major version.
  Version minor_compatibility;
  // A driver reads zstd-compressed code, which --compress-mode writes.
  Version compressed_code;
};

const Since& since();
// All empty for a capability that the table does not know.
const Capability& facts(int capability);
const std::map<int, Capability>& all_facts();
const std::map<Version, Toolkit>& toolkits();

struct Product {
  std::string name;
  std::vector<int> capabilities;
};

const std::vector<Product>& products();

// What to do about a cause of the probe's, on one line; empty if there is nothing to say.
std::string fix_for(const std::string& cause);

// Defined in a file that the build writes.
extern const char* const kCompatibilityJson;
extern const char* const kAdviceJson;
extern const char* const kNamesJson;
extern const char* const kSpellingsJson;

} // namespace cuda_arch
