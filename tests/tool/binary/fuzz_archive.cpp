// The readers of zip and ar files by themselves. Mutations seldom get past a checksum, so a zip
// file's members are also read at random without one, and held against a reading in order.
#include <cstdlib>

#include "binary/archive/ar.hpp"
#include "binary/archive/zip.hpp"

using namespace cuda_arch;

namespace {

void read_ar(const Source& file) {
  Ar archive(file);
  while (const std::optional<ArMember> member = archive.next())
    if (member->offset_in_other)
      Ar(file).at(member->offset_in_other);
}

void read_zip(const Source& file) {
  Budget budget(16 * limit::kMiB);
  for (const ZipMember& member : zip_members(file).value_or(std::vector<ZipMember>())) {
    budget.spend(member.size);
    const std::string all = open_zip_member(file, member, budget).whole().all();
    Input again = open_zip_member(file, member, budget);
    for (const size_t offset : {all.size() * 7 / 8, size_t{0}, all.size() / 2})
      if (again.whole().peek(offset, all.size() / 3) != all.substr(offset, all.size() / 3))
        std::abort();
    again.finish();
  }
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  try {
    (is_ar({data, size}) ? read_ar : read_zip)(Source({data, size}));
  } catch (const Error&) {
    return 0; // a refusal is an answer
  } catch (const OverBudget&) {
    return 0;
  }
  return 0;
}
