// One scan of a file on disk, and of all that lies in it.
#pragma once

#include <mutex>

#include "binary/archive/zip.hpp"
#include "binary/entry.hpp"
#include "binary/scan.hpp"

namespace cuda_arch {

class Scanner {
public:
  Scanner(const Visitor& to, bool was_named) : visitor(to), named(was_named) {}

  // With `images`, it is the member of that name in the folder of a container image.
  void read_file(const std::string& path, const Source& source, SavedImages* images = nullptr,
                 const std::string& name = "");
  // `path_of` gives the reported path of a member.
  void conclude(const SavedImages& images,
                const std::function<std::string(const std::string&)>& path_of);

private:
  const Visitor& visitor;
  bool named;
  Budget budget;
  std::mutex reporting;

  void complain(const Entry& entry, bool is_error, const std::string& cause,
                bool likely_code = false);
  // It was not read, and whatever its name, that is no pass.
  void suspect(const Entry& entry, const std::string& cause);
  // The container cannot give the member's bytes.
  void complain_of_packing(const Entry& entry, const std::string& cause);
  // Whatever is wrong with the entry, the scan goes on, unless its `sequence` cannot.
  void visit(Entry& entry, Input& input, const Sequence* sequence = nullptr);
  bool is_named_file(const Entry& entry) const;
  void read(Entry& entry, Input& input);
  void read_unknown(Entry& entry, Input& input);
  // A core dump, or a file without sections and with no sign that it needs any.
  bool is_elf_to_pass_over(const Entry& entry, Input& input);
  // Data can start like a binary, and test suites keep broken ones under other extensions.
  void read_known(Entry& entry, Input& input, Format format);
  void read_binary(Entry& entry, Input& input, Format format);
  void report(const Entry& entry, const Binary& binary);
  void visit_member(Entry& container, const std::string& name, Input input);

  // In containers.cpp:
  void read_container(Entry& entry, Input& input, Packing packing);
  void read_compressed(Entry& entry, Input& input, Packing packing);
  void read_deb(Entry& entry, const Source& file);
  void read_sequence(Entry& entry, Input& input, Packing packing);
  // A member of a tar file, which may be a saved container image.
  void visit_image_part(Entry& part, const std::string& name, Input& data, SavedImages& images,
                        const Sequence* sequence = nullptr);
  void read_zip(Entry& entry, const Source& file);
  void read_zip_member(Entry& zip, const Source& file, const ZipMember& member);
  // The members that are left tell whether it was code.
  void salvage_zip(Entry& entry, const Source& file);
};

} // namespace cuda_arch
