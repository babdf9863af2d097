// A GPU with its driver, and how people name them.
#pragma once

#include "base/text.hpp"

namespace cuda_arch {

struct Driver {
  Version cuda;
  std::string version;   // its own number: 550.54.14
  bool at_least = false; // the number is past the table, so `cuda` is only a lower bound

  // Reads 12.4, 550.54.14 or 31.0.15.3713; anything else gives a driver that is not given().
  static Driver read(Text text);
  // The same for --driver. Throws for anything else.
  static Driver parse(Text text);
  // Looks a desktop driver's number up.
  static Driver numbered(const std::string& version);
  bool given() const { return cuda || !version.empty(); }
  // The number that it must reach to run the SASS of later toolkits of its major version, if it
  // falls short of that.
  std::string later_minors_need() const;
  std::string str() const;
};

struct Gpu {
  std::string name; // may be empty
  int capability = 0;
  Driver driver;
  bool detected = false;
  bool settled = false; // its name is ambiguous, and --gpu said which it is
  bool by_name = false; // its capability comes from names.json

  std::string str() const;
};

using Gpus = std::vector<Gpu>;

// Reads 8.6, 86 or sm_86; anything else gives 0.
int read_capability(Text text);

// Fills in the driver's CUDA version from its number.
Gpu make_gpu(const std::string& name, int capability, Driver driver);

// The same for a capability that names.json lists. Thor is 10.1 with a driver up to CUDA 12.9, and
// 11.0 with any other.
Gpu named_gpu(const std::string& name, int listed, const Driver& driver);

// What --gpu takes: a capability or a product name. Throws if that is unknown or ambiguous.
Gpu parse_gpu(Text text, const Driver& driver);

// Adds a GPU unless its like is there.
void add_gpu(Gpus& gpus, const Gpu& gpu);

} // namespace cuda_arch
