// Nothing in a file says which kernels a program will call on which GPU, so this goes by the lists
// and by their order: a linker puts a program's own objects before those from its archives.
#include "verdict/partial.hpp"

#include "machine/table.hpp"
#include "verdict/rule.hpp"

namespace cuda_arch {
namespace {

template <typename Range, typename Test>
bool holds_for_any(const Range& range, Test test) {
  return std::any_of(range.begin(), range.end(), test);
}

// Without the a and f targets, which are always meant for some GPUs only. Beside desktop targets,
// a Jetson's say nothing about a desktop GPU.
List general_targets(const List& list, int capability) {
  List all;
  List desktop;
  for (const Code& code : list) {
    if (code.variant == Variant::plain)
      all.insert(code);
    if (code.variant == Variant::plain && !facts(code.capability).tegra)
      desktop.insert(code);
  }
  return desktop.empty() || facts(capability).tegra ? all : desktop;
}

// Whether `wide` was built for all of the targets. PTX for an older one does not show that.
bool includes(const List& wide, const List& targets) {
  return std::all_of(targets.begin(), targets.end(), [&](const Code& target) {
    return wide.count(target) || holds_for_any(wide, [&](const Code& code) {
             return code.kind == Kind::sass && fits(code, target.capability);
           });
  });
}

std::set<int> sass_majors(const List& list) {
  std::set<int> majors;
  for (const Code& code : list)
    if (code.kind == Kind::sass)
      majors.insert(code.capability / 10);
  return majors;
}

struct Makers {
  List general; // the targets of the first own list that has any but a and f
  size_t vendor_start = 0;
  size_t vendor_end = 0;

  bool is_own(size_t index) const { return index < vendor_start || index >= vendor_end; }
};

Makers find_makers(const std::vector<Part>& parts, int capability) {
  Makers makers;
  // NVIDIA's static libraries have general lists of their own, of four generations or more, and
  // most of their SASS is compressed, which nvcc does not do by default.
  const auto is_vendors = [&](const Part& part) {
    const bool is_anothers = makers.general.empty()
                                 ? part.compressed && !parts.front().compressed
                                 : general_targets(part.list, capability) != makers.general;
    return part.nvidias || (part.loads && is_anothers && sass_majors(part.list).size() >= 4);
  };
  size_t& start = makers.vendor_start;
  for (; start < parts.size() && !is_vendors(parts[start]); ++start)
    if (makers.general.empty())
      makers.general = general_targets(parts[start].list, capability);
  // The maker's own archives may follow.
  size_t& end = makers.vendor_end;
  end = parts.size();
  while (end > start && !parts[end - 1].compressed && !is_vendors(parts[end - 1]))
    --end;
  return makers;
}

} // namespace

bool is_spare(const List& failing, const std::vector<List>& loading, int capability) {
  const List targets = general_targets(failing, capability);
  if (targets.empty())
    return true;
  // Specialised kernels are built for a part of the general list.
  if (!holds_for_any(loading, [&](const List& list) { return includes(list, targets); }))
    return false;
  int lowest = targets.begin()->capability;
  for (const Code& target : targets)
    lowest = std::min(lowest, target.capability);
  // Those for older GPUs have a successor, which leaves those GPUs out in turn.
  const auto is_successor = [&](const List& list) {
    return !holds_for_any(list, [&](const Code& code) { return fits(code, lowest); });
  };
  return lowest > capability || holds_for_any(loading, is_successor);
}

std::vector<size_t> needed_parts(const std::vector<Part>& parts, int capability) {
  const Makers makers = find_makers(parts, capability);
  std::set<List> own_loading;
  bool vendor_loads = false;
  int vendor_major = 0;
  for (size_t i = 0; i < parts.size(); ++i) {
    if (makers.is_own(i)) {
      if (parts[i].loads)
        own_loading.insert(parts[i].list);
      continue;
    }
    vendor_loads = vendor_loads || parts[i].loads;
    for (const int major : sass_majors(parts[i].list))
      vendor_major = std::max(vendor_major, major);
  }
  // NVIDIA's code picks its kernels by GPU, but that of CUDA 10 has none to pick from Ampere on.
  const bool vendor_serves = vendor_loads && (capability < 80 || vendor_major >= 8);

  const std::vector<List> loading(own_loading.begin(), own_loading.end());
  const auto is_needed = [&](const List& list) {
    return loading.empty() ||
           (!makers.general.empty() && general_targets(list, capability) == makers.general) ||
           !is_spare(list, loading, capability);
  };
  std::vector<size_t> needed;
  for (size_t i = 0; i < parts.size(); ++i)
    if (!parts[i].loads && (makers.is_own(i) ? is_needed(parts[i].list) : !vendor_serves))
      needed.push_back(i);
  return needed;
}

} // namespace cuda_arch
