// What is refused rather than read. docs/files.md and tool.md state the same figures.
#pragma once

#include <cstdint>

namespace cuda_arch::limit {

constexpr uint64_t kMiB = uint64_t{1} << 20;
constexpr uint64_t kGiB = uint64_t{1} << 30;

constexpr int kNesting = 4;                   // archives within archives
constexpr uint64_t kMember = 4 * kGiB;        // one member that must be unpacked into memory
constexpr uint64_t kUnpacked = 32 * kGiB;     // all that is unpacked of one file, at any depth
constexpr uint64_t kImage = kGiB;             // one table, cubin or PTX text, decompressed
constexpr uint64_t kManifest = 4 * kMiB;      // of a container image
constexpr uint64_t kMachineText = 4 * kMiB;   // a machine file or pasted output
constexpr uint64_t kGpus = 256;               // different GPUs in one of those
constexpr uint64_t kSightings = 4096;         // mentions of GPUs in pasted output
constexpr uint64_t kPackageList = 256 * kMiB; // a RECORD or a file of conda-meta
constexpr int kDriverSeconds = 20;            // for the driver to list its GPUs

} // namespace cuda_arch::limit
