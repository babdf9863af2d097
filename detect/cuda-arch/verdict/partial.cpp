// Nothing in a file says which kernels a program will call on which GPU, so this goes by the lists
// and by their order: a linker puts a program's own objects before those from its archives.
#include "verdict/partial.hpp"

#include "gpu/table.hpp"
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

// Where, in the order of linking, the code of another maker's static library lies.
struct Makers {
  List general; // the targets of the first own list that has any but a and f
  size_t vendor_start = 0;
  size_t vendor_end = 0;
  bool is_nvidia = false;

  bool is_own(size_t index) const { return index < vendor_start || index >= vendor_end; }
};

Makers find_makers(const std::vector<Part>& parts, int capability) {
  Makers makers;
  // NVIDIA compresses most of its SASS, which nvcc does not do by default.
  const auto stands_out = [&](const Part& part) {
    return part.compressed && !parts.front().compressed;
  };
  const auto is_vendors = [&](const Part& part) {
    const bool is_anothers = makers.general.empty()
                                 ? stands_out(part)
                                 : general_targets(part.list, capability) != makers.general;
    return part.nvidias || (part.loads && is_anothers && is_for_the_public(part.list));
  };
  size_t& start = makers.vendor_start;
  for (; start < parts.size() && !is_vendors(parts[start]); ++start)
    if (makers.general.empty())
      makers.general = general_targets(parts[start].list, capability);
  makers.is_nvidia = holds_for_any(parts, [](const Part& part) { return part.nvidias; }) ||
                     (start < parts.size() && stands_out(parts[start]));
  // The program's own archives may follow. Only of NVIDIA's code can the end be told.
  size_t& end = makers.vendor_end;
  end = parts.size();
  while (makers.is_nvidia && end > start && !parts[end - 1].compressed &&
         !is_vendors(parts[end - 1]))
    --end;
  return makers;
}

bool is_part_of_any(const List& targets, const std::vector<List>& lists) {
  return holds_for_any(lists, [&](const List& list) { return includes(list, targets); });
}

} // namespace

bool is_for_the_public(const List& list) {
  return sass_majors(list).size() >= 4;
}

bool is_spare(const List& failing, const std::vector<List>& loading, int capability) {
  const List targets = general_targets(failing, capability);
  if (targets.empty())
    return true;
  // Specialised kernels are built for a part of the general list.
  if (!is_part_of_any(targets, loading))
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
  std::vector<List> own_loading;
  std::vector<List> vendor_loading;
  int vendor_major = 0;
  for (size_t i = 0; i < parts.size(); ++i) {
    const List& list = parts[i].list;
    std::vector<List>& loading = makers.is_own(i) ? own_loading : vendor_loading;
    if (parts[i].loads && std::find(loading.begin(), loading.end(), list) == loading.end())
      loading.push_back(list);
    for (const int major : makers.is_own(i) ? std::set<int>() : sass_majors(list))
      vendor_major = std::max(vendor_major, major);
  }

  const auto own_is_spare = [&](const List& list) {
    const bool is_general =
        !makers.general.empty() && general_targets(list, capability) == makers.general;
    return !is_general && !own_loading.empty() && is_spare(list, own_loading, capability);
  };
  // A vendor picks its kernels by GPU, but CUDA 10's libraries have none to pick from Ampere on.
  const auto vendors_is_spare = [&](const List& list) {
    return !vendor_loading.empty() && (capability < 80 || vendor_major >= 8) &&
           (makers.is_nvidia || is_part_of_any(general_targets(list, capability), vendor_loading));
  };
  std::vector<size_t> needed;
  for (size_t i = 0; i < parts.size(); ++i)
    if (const List& list = parts[i].list;
        !parts[i].loads && !(makers.is_own(i) ? own_is_spare(list) : vendors_is_spare(list)))
      needed.push_back(i);
  return needed;
}

} // namespace cuda_arch
