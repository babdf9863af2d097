// Judging what the command wrote. It is stricter than `check`: every compile should have been for
// these GPUs, so code that does not load is excused only where nvcc would be left alone.
#pragma once

#include "build/outputs.hpp"
#include "verdict/survey.hpp"

namespace cuda_arch {

struct Misfit {
  enum class Origin {
    old_objects, // which the command did not compile again
    old_library, // a shared one that a new file needs
    unseen,      // a library from elsewhere, or an nvcc that the hook did not reach
    left_alone,  // it is only a or f code
    forced,      // it has the chosen list, and fails for some other reason
  };

  File file;
  Gpu gpu;
  Problem problem;
  Origin origin = Origin::unseen;
  Strings old_objects;
};

// The files that the command left as they were.
struct Earlier {
  Strings loading;
  Strings stale;      // they do not load
  std::string reason; // the tag for one of those
};

// Its paths are absolute.
struct Review {
  std::vector<Misfit> misfits;
  Gpus gpus;
  Strings loading; // programs and libraries
  bool wrote_code = false;
  Earlier earlier;
  Version driver; // that the new code needs, if the GPUs' is not known
  Strings notes;
};

// `tolerated` are the reasons for which a toolkit already got a warning.
Review review_outputs(const Outputs& outputs, const Journal& journal, const Gpus& gpus,
                      const Strings& tolerated);

} // namespace cuda_arch
