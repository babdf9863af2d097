// The GPUs and drivers that pasted output mentions. A report often shows one GPU several times:
// cut short in a table, in full under -L, and with its capability in a program's log.
#pragma once

#include "gpu/gpu.hpp"

namespace cuda_arch {

// How sure it is that a program printed a line.
enum class Trust : uint8_t {
  certain,
  likely,   // a table of names may be an inventory, but also a benchmark or a login banner
  doubtful, // it may be prose, as a name by itself may
};

struct Sighting {
  std::string name;         // may be empty
  int capability = 0;       // or 0
  std::optional<int> index; // none in the forms that always list every GPU
  Trust trust = Trust::certain;
};

class Sightings {
public:
  void see(Sighting gpu);
  // Another driver means another machine.
  void see_driver(const Driver& driver);
  void see_prose() { has_prose = true; }
  void start_machine() { machines.emplace_back(); }

  // Adds the GPUs to those that the same text described in JSON. `named` may say which GPU an
  // ambiguous name means. The rest counts only where nothing is certain; amid prose, what is
  // doubtful also needs a capability and the driver's spelling.
  void add_to(Gpus& gpus, const Driver& fallback, const Gpus& named) const;

private:
  struct Machine {
    Driver driver;
    std::vector<Sighting> seen;
    int nameless = 0; // how many capabilities came without a name or an index
  };
  std::vector<Machine> machines{1};
  size_t count = 0;
  bool has_prose = false;
};

} // namespace cuda_arch
