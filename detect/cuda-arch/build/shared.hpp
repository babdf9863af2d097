// The files in the folder of a run, which all its processes share.
#pragma once

#include "build/records.hpp"

namespace cuda_arch {

class SharedFolder {
public:
  explicit SharedFolder(std::string folder) : root(std::move(folder)) {}
  // That of the run which this process is under.
  static SharedFolder inherited();

  const std::string& path() const { return root; }
  // The value of the hook's variable.
  std::string tool_link() const { return root + "/cuda-arch"; }

  // Fills a new folder, and makes this run and the user's others known to each other.
  void open(const Request& request) const;
  // Nothing, once the run is over.
  std::optional<Request> request() const;

  // What is known of an nvcc, under any key that tells it from the others.
  std::optional<CalledNvcc> recall(const std::string& key) const;
  void remember(const std::string& key, const CalledNvcc& called) const;

  // Throws if it cannot, as the summary would then be wrong.
  void add(const NvccCall& call) const;
  Journal journal() const;

private:
  std::string root;

  bool append(const std::string& line) const;
  bool is_in_use() const;
  void meet_neighbours(const Request& request) const;
  std::string file_for(const std::string& key) const;
};

} // namespace cuda_arch
