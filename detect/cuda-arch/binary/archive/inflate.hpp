// Deflate, through zlib. libarchive, 3.6 and 3.8 alike, passes a wrong gzip checksum and cannot go
// back in a zip member, so it would hold all 494 MiB of a libtorch_cuda.so.
#pragma once

#include "binary/archive/input.hpp"

namespace cuda_arch {

// What a gzip file holds. `packed` must outlive it.
Input gunzip(Input& packed, Budget& budget);

// Members of a zip file, with the size and CRC-32 that it states. They can be read in any order,
// by one thread at a time, and only a few hundredths of a large one are ever in memory.
Input deflated_member(Source packed, uint64_t size, uint32_t crc, Budget& budget);
Input stored_member(const Source& bytes, uint32_t crc, Budget& budget);

} // namespace cuda_arch
