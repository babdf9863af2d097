// A GPU with its driver, and how people name them.
#pragma once

#include "base/text.hpp"

namespace cuda_arch {

struct Driver {
  Version cuda;
  std::string version;   // its own number: 550.54.14
  bool at_least = false; // the number is past the table, so `cuda` is only a lower bound

  // Reads 12.4 or 550.54.14.
  static Driver parse(Text text);
  static bool is_number(Text text);
  // Looks a desktop driver's number up.
  static Driver numbered(const std::string& version);
  bool given() const { return cuda || !version.empty(); }
  std::string str() const;
};

struct Gpu {
  std::string name; // may be empty
  int capability = 0;
  Driver driver;
  bool detected = false;

  std::string str() const;
};

using Gpus = std::vector<Gpu>;

// Reads 8.6, 86 or sm_86; anything else gives 0.
int read_capability(Text text);

// The capabilities of the products of that name.
std::vector<int> look_up(Text name);

// Fills in the driver's CUDA version from its number, and the capability, if that is 0, from the
// name. Throws for a name that is unknown, cut or ambiguous.
Gpu make_gpu(const std::string& name, int capability, Driver driver);

// What --gpu takes: a capability or a product name.
Gpu parse_gpu(Text text, const Driver& driver);

// Adds a GPU unless its like is there.
void add_gpu(Gpus& gpus, const Gpu& gpu);

} // namespace cuda_arch
