// The rules are those of image-layout.md and layer.md in the OCI image specification.
#include "binary/archive/layers.hpp"

#include <nlohmann/json.hpp>
#include <unordered_set>

namespace cuda_arch {
namespace {

using nlohmann::json;

// Starts with a slash, and has no "." or "..". The root is empty.
std::string normal(Text path) {
  std::string result;
  for (const Text part : split(path, '/')) {
    if (part == "..")
      result.erase(result.empty() ? 0 : result.rfind('/'));
    else if (!part.empty() && part != ".")
      result.append("/").append(part);
  }
  return result;
}

Text parent(Text path) {
  return path.substr(0, path.rfind('/'));
}

// What the layers above hide.
class Cover {
public:
  bool hides(Text path) const {
    if (names.count(std::string(path)))
      return true;
    while (!path.empty())
      if (path = parent(path); folders.count(std::string(path)))
        return true;
    return false;
  }

  void add(const Member& member) {
    if (member.name.empty())
      return;
    const std::string folder(parent(member.name));
    const std::string name = member.name.substr(folder.size() + 1);
    if (name == ".wh..wh..opq") {
      folders.insert(folder);
      return;
    }
    const bool deletes = starts_with(name, ".wh.");
    const std::string path = deletes ? folder + "/" + name.substr(4) : member.name;
    names.insert(path);
    if (deletes || member.type != Member::Type::folder)
      folders.insert(path);
  }

private:
  std::unordered_set<std::string> names;
  std::unordered_set<std::string> folders; // all below them is hidden
};

void add_shown(std::set<const LayerEntry*>& shown, const Layer& layer, const Cover& cover) {
  std::unordered_set<std::string> linked; // a file lasts as long as any of its names
  for (const LayerEntry& entry : layer)
    if (entry.member.type == Member::Type::hard_link && !cover.hides(entry.member.name))
      linked.insert(entry.member.target);
  for (const LayerEntry& entry : layer)
    if (!entry.reported.empty() &&
        (linked.count(entry.member.name) || !cover.hides(entry.member.name)))
      shown.insert(&entry);
}

void add_hidden(std::set<std::string>& paths, const Layer& layer,
                const std::set<const LayerEntry*>& shown) {
  for (const LayerEntry& entry : layer)
    if (!shown.count(&entry))
      paths.insert(entry.reported.begin(), entry.reported.end());
}

const json& array_at(const json& object, const char* key) {
  static const json kNone = json::array();
  return object.contains(key) && object[key].is_array() ? object[key] : kNone;
}

std::string text_at(const json& object, const char* key) {
  return object.contains(key) && object[key].is_string() ? object[key].get<std::string>() : "";
}

bool is_blob(Text path) {
  return contains(path, "/blobs/");
}

// The folder of the layout that a blob or an index belongs to.
std::string layout_of(Text path) {
  return std::string(is_blob(path) ? path.substr(0, path.rfind("/blobs/")) : parent(path));
}

// Below the top of the archive, it takes more to tell the file from others of its name.
std::set<Strings> images_in_docker_manifest(const json& manifest, const std::string& folder) {
  std::set<Strings> images;
  for (const json& image : manifest) {
    Strings names;
    for (const json& layer : array_at(image, "Layers"))
      if (layer.is_string() && (folder.empty() || image.contains("Config")))
        names.push_back(normal(folder + "/" + layer.get<std::string>()));
    images.insert(names);
  }
  return images;
}

} // namespace

bool SavedImages::may_be_manifest(Text name, Input& data) {
  const std::string path = normal(name);
  if (ends_with(path, "/manifest.json"))
    return starts_with(trim(data.head()), "[");
  return (is_blob(path) || ends_with(path, "/index.json")) && starts_with(trim(data.head()), "{");
}

void SavedImages::add_manifest(Text name, Input& data) {
  std::string text;
  for (Text part = data.next(); !part.empty() && text.size() < limit::kManifest; part = data.next())
    text += part;
  const json manifest = json::parse(text, nullptr, false);
  const std::string path = normal(name);
  const std::string layout = layout_of(path);
  if (manifest.is_array())
    docker_images.merge(images_in_docker_manifest(manifest, layout));
  if (!manifest.is_object() || !(is_blob(path) || manifest.contains("schemaVersion")))
    return;

  const auto blob = [&](const json& descriptor) {
    return layout + "/blobs/" + replace_all(text_at(descriptor, "digest"), ":", "/");
  };
  Document& document = documents[path];
  for (const json& each : array_at(manifest, "manifests"))
    if (each.contains("digest"))
      document.manifests.push_back({blob(each), each.contains("platform")});
  for (const json& each : array_at(manifest, "layers")) // an attestation's are JSON
    if (each.contains("digest") && !contains(text_at(each, "mediaType"), "json"))
      document.layers.push_back(blob(each));
  if (manifest.contains("config"))
    document.config = blob(manifest["config"]);
  if (!is_blob(path) && manifest.contains("manifests"))
    indexed.insert(layout);
}

Strings* SavedImages::reported_of(Text name) {
  const std::string path = normal(name);
  return is_blob(path) ? &blobs[path] : nullptr;
}

void SavedImages::add_link(const Member& link) {
  const std::string name = normal(link.name);
  const bool relative = link.type == Member::Type::symlink;
  links[name] = normal(relative ? std::string(parent(name)) + "/" + link.target : link.target);
}

void SavedImages::add_layer(Text name, Layer layer) {
  for (LayerEntry& entry : layer) {
    entry.member.name = normal(entry.member.name);
    entry.member.target = normal(entry.member.target);
  }
  layers[normal(name)] = std::move(layer);
}

const Layer* SavedImages::find(const std::string& name) const {
  const auto link = links.find(name);
  const auto layer = layers.find(link == links.end() ? name : link->second);
  return layer == layers.end() ? nullptr : &layer->second;
}

// An index lists the images for all platforms, of which a saved file may hold only one.
bool SavedImages::is_left_out(const Reference& reference) const {
  const auto found = documents.find(reference.name);
  if (!reference.has_platform || found == documents.end())
    return reference.has_platform;
  const Document& image = found->second;
  const auto is_there = [&](const std::string& name) { return find(name) || blobs.count(name); };
  const auto there = std::count_if(image.layers.begin(), image.layers.end(), is_there);
  return static_cast<size_t>(there) < image.layers.size() &&
         (there == 0 || !documents.count(image.config));
}

// Adds the images that an index leads to.
void SavedImages::follow(const std::string& index, std::set<Strings>& images,
                         Findings& found) const {
  std::set<std::string> seen;
  Strings left_out;
  bool has_image = false;
  for (std::vector<Reference> pending{{index, false}}; !pending.empty();) {
    const Reference next = std::move(pending.back());
    pending.pop_back();
    if (!seen.insert(next.name).second)
      continue;
    const auto document = documents.find(next.name);
    if (is_left_out(next)) {
      left_out.push_back(next.name);
    } else if (document == documents.end()) {
      found.lacking.insert(next.name);
    } else {
      const Document& listed = document->second;
      pending.insert(pending.end(), listed.manifests.begin(), listed.manifests.end());
      has_image = has_image || !listed.layers.empty();
      images.insert(listed.layers);
    }
  }
  for (const std::string& name : has_image ? Strings() : left_out) {
    if (const auto document = documents.find(name); document != documents.end())
      images.insert(document->second.layers);
    else
      found.lacking.insert(name);
  }
}

// The layers of each.
std::set<Strings> SavedImages::all_images(Findings& found) const {
  std::set<Strings> images = docker_images;
  for (const std::string& layout : indexed)
    follow(layout + "/index.json", images, found);
  for (const auto& [name, document] : documents)
    if (!indexed.count(layout_of(name)))
      images.insert(document.layers);
  return images;
}

SavedImages::Findings SavedImages::findings(Budget& budget) const {
  Findings found;
  std::set<std::string> listed;
  std::set<const Layer*> used;
  std::set<const LayerEntry*> shown;
  for (const Strings& image : all_images(found)) {
    Cover cover;
    for (auto name = image.rbegin(); name != image.rend(); ++name) {
      listed.insert(*name);
      const Layer* layer = find(*name);
      if (!layer) {
        if (const auto blob = blobs.find(*name); blob == blobs.end() || blob->second.empty())
          found.lacking.insert(*name);
        continue;
      }
      budget.spend(layer->size() * 512); // or many images of one layer would take for ever
      used.insert(layer);
      add_shown(shown, *layer, cover);
      for (const LayerEntry& entry : *layer)
        cover.add(entry.member);
    }
  }

  // A layout may keep the blobs of earlier builds.
  const auto is_unreached = [&](const std::string& name) {
    return is_blob(name) && indexed.count(layout_of(name)) && !listed.count(name);
  };
  for (const auto& [name, reported] : blobs)
    if (is_unreached(name) && !used.count(find(name)))
      found.unseen.insert(reported.begin(), reported.end());
  for (const auto& [name, layer] : layers)
    if (used.count(&layer) || is_unreached(name))
      add_hidden(found.unseen, layer, shown);
  return found;
}

} // namespace cuda_arch
