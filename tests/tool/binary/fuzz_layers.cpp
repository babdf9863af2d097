// The manifests and layers of a container image, without the tar files around them. A line is
// "NAME JSON", or "LAYER TYPE NAME TARGET", where the layer "-" stands for the outer file.
#include "binary/archive/layers.hpp"

using namespace cuda_arch;

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  SavedImages images;
  std::map<Text, Layer> layers;
  for (const Text line : split({data, size}, '\n')) {
    const std::vector<Text> parts = split(line, ' ');
    if (parts.size() != 4) {
      Input manifest(Source{std::string(after(line, " "))});
      images.add_manifest(before(line, " "), manifest);
      continue;
    }
    const auto type = static_cast<Member::Type>(to_number(parts[1]).value_or(0) % 5);
    const Member member{std::string(parts[2]), type, std::string(parts[3])};
    if (parts[0] == "-")
      images.add_link(member);
    else
      layers[parts[0]].push_back({member, {std::string(line)}});
  }
  for (const auto& [name, layer] : layers) {
    images.reported_of(name);
    images.add_layer(name, layer);
  }
  try {
    Budget budget(64 * limit::kMiB);
    images.findings(budget);
  } catch (const OverBudget&) {
    return 0; // a refusal is an answer
  }
  return 0;
}
