// Saved container images, of Docker and OCI: which files a container would see, and what is
// lacking.
#pragma once

#include <map>
#include <set>

#include "binary/archive/sequence.hpp"

namespace cuda_arch {

// A member of a layer, and the paths under which it or its parts were reported.
struct LayerEntry {
  Member member;
  Strings reported;
};
using Layer = std::vector<LayerEntry>;

// Is told of the members of a tar file as they pass. The manifest may be the last.
class SavedImages {
public:
  struct Findings {
    std::set<std::string> unseen;  // the reported paths of what no image shows
    std::set<std::string> lacking; // the members that an image lists, and that were not read
  };

  // Whether a member should be given to `add_manifest`.
  static bool may_be_manifest(Text name, Input& data);

  // Anything but an index or a manifest is ignored.
  void add_manifest(Text name, Input& data);
  // Docker stores a layer that occurs twice as a link.
  void add_link(const Member& link);
  void add_layer(Text name, Layer layer);
  // Takes the paths of what is said of a blob as a whole. Null for any other member.
  Strings* reported_of(Text name);

  Findings findings(Budget& budget) const;

private:
  struct Reference {
    std::string name;
    bool has_platform = false;
  };
  // An OCI index or manifest, or any other JSON blob.
  struct Document {
    std::vector<Reference> manifests;
    std::string config;
    Strings layers; // from the bottom up
  };

  const Layer* find(const std::string& name) const;
  bool is_left_out(const Reference& reference) const;
  std::set<Strings> all_images(Findings& found) const;
  void follow(const std::string& index, std::set<Strings>& images, Findings& found) const;

  std::map<std::string, Document> documents;
  std::set<std::string> indexed; // the folders that have an index.json
  std::set<Strings> docker_images;
  std::map<std::string, std::string> links;
  std::map<std::string, Layer> layers;
  std::map<std::string, Strings> blobs;
};

} // namespace cuda_arch
