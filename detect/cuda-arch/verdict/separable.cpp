#include "verdict/separable.hpp"

#include <algorithm>

namespace cuda_arch {
namespace {

const Image* linkable(const Fatbin& piece, const Gpu& gpu) {
  const auto found =
      std::find_if(piece.images.begin(), piece.images.end(),
                   [&](const Image& image) { return fits(image.code, gpu.capability); });
  return found == piece.images.end() ? nullptr : &*found;
}

void keep(Cases& cases, const std::function<bool(const Case&)>& wanted) {
  cases.erase(std::remove_if(cases.begin(), cases.end(), std::not_fn(wanted)), cases.end());
}

} // namespace

Cases separable(Opener& opener, Cases linked, Cases pieces, const Gpu& gpu) {
  if (pieces.empty())
    return linked;
  if (linked.empty()) { // still to be linked, which turns LTO IR into SASS
    for (Case& piece : pieces)
      if (const Image* image = linkable(*piece.fatbin, gpu))
        if (piece.ruling.outcome == Outcome::not_covered)
          piece.ruling = {Outcome::ptx, image, {}};
    return pieces;
  }

  const auto loads = [](const Case& each) { return passes(each.ruling.outcome); };
  if (std::all_of(linked.begin(), linked.end(), loads)) {
    // The linker only warns when it leaves out a piece that has nothing for its target.
    keep(pieces, [&](const Case& piece) { return !loads(piece) && !linkable(*piece.fatbin, gpu); });
    linked.insert(linked.end(), pieces.begin(), pieces.end());
    return linked;
  }
  if (opener.any_that_matters(pieces, fails)) { // one is enough to fail the link
    keep(pieces, std::not_fn(loads));
    return pieces;
  }
  if (opener.any_that_matters(pieces, [](Outcome outcome) { return outcome == Outcome::ptx; }))
    return pieces;
  if (opener.any_that_matters(linked, [](Outcome) { return true; }))
    return linked;
  // SASS that was never linked: no launch has shown that the driver would do it.
  for (Case& piece : pieces)
    piece.ruling = {};
  return pieces;
}

} // namespace cuda_arch
