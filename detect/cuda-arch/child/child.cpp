#include "child/child.hpp"

namespace cuda_arch {

Ending Ending::with_fault(bool found) const {
  return {code == 0 && found ? 1 : code, signal};
}

} // namespace cuda_arch
