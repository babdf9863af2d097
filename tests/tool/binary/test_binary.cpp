#include <gtest/gtest.h>
#include <lz4.h>
#include <zlib.h>
#include <zstd.h>

#include <random>

#include "../make.hpp"
#include "binary/archive/inflate.hpp"
#include "binary/host.hpp"
#include "binary/image.hpp"
#include "binary/loader.hpp"

namespace cuda_arch {
namespace {

constexpr uint64_t kLz4 = 0x2000;
constexpr uint64_t kZstd = 0x8000;

Fatbins read(const std::string& section) {
  return elf_fatbins(Source(make::elf({{".nv_fatbin", section}})));
}

Contents open(const std::string& fatbin) {
  return read_contents(read(fatbin).at(0).images.at(0));
}

template <typename Action>
std::string refusal(Action action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "accepted";
}

std::string compress(const std::string& plain, uint64_t how) {
  std::string packed(1000, '\0');
  const int size = static_cast<int>(plain.size());
  packed.resize(how == kZstd ? ZSTD_compress(packed.data(), 1000, plain.data(), plain.size(), 1)
                             : static_cast<size_t>(
                                   LZ4_compress_default(plain.data(), packed.data(), size, 1000)));
  return packed;
}

TEST(Fatbin, ReadsVariantsAcrossPadding) {
  const Fatbins fatbins = read(make::fatbin(90, "x", 0x100000) + std::string(5000, '\0') +
                               make::fatbin(100, "y", 0x200000) + std::string(3, '\0'));
  ASSERT_EQ(fatbins.size(), 2);
  EXPECT_EQ(fatbins[0].images.at(0).code.str(), "sm_90a");
  EXPECT_EQ(fatbins[1].images.at(0).code.str(), "sm_100f");
}

TEST(Fatbin, RefusesEveryTruncationAndWhatFollowsUnasked) {
  const std::string whole = make::fatbin(90, make::cubin("k"));
  for (size_t size = 1; size < whole.size(); ++size)
    EXPECT_THROW(read(whole.substr(0, size)), Error) << size;
  EXPECT_THROW(read(whole + "something else, and long enough"), Error);
}

TEST(Fatbin, RefusesSizesThatWrapAround) {
  for (const size_t offset : {size_t{8}, size_t{24}}) {
    std::string fatbin = make::fatbin(90, "payload");
    make::put(fatbin, offset, UINT64_MAX - 63);
    EXPECT_THROW(read(fatbin), Error) << offset;
  }
}

TEST(Image, DecompressesOnlyToTheStatedSize) {
  const std::string cubin = make::cubin("k");
  for (const uint64_t how : {kLz4, kZstd}) {
    const auto with = [&](uint64_t size) {
      return open(make::fatbin(90, compress(cubin, how), how, size));
    };
    EXPECT_EQ(with(cubin.size()).kernels, Strings{"k"});
    EXPECT_THROW(with(cubin.size() + 1), Error);
    EXPECT_THROW(with(cubin.size() - 1), Error);
    EXPECT_EQ(refusal([&] { with(uint64_t{1} << 40); }),
              "an image is larger than the limit of 1 GiB");
  }
}

TEST(Ptx, KernelsAreNotInCommentsStringsOrDeclarations) {
  const Contents contents = ptx_contents("// .entry a\n/* .entry b */ .file 1 \"x/ .entry c\"\n"
                                         ".extern .entry d();\n.entry e(.param .u64 p) {}");
  EXPECT_EQ(contents.kernels, Strings{"e"});
}

TEST(Ptx, ReadsTargetAndIsa) {
  const Image image = ptx_image(Source("//\r\n.version 8.5\r\n.target debug, sm_90a\r\n"));
  EXPECT_EQ(image.code.str(), "compute_90a");
  EXPECT_EQ(image.version.str(), "8.5");
  EXPECT_THROW(ptx_image(Source(".version 8.5\n.target sm_90\n.entry k() {")), Error);
}

TEST(Elf, RefusesEveryTruncation) {
  const std::string whole = make::elf({{".nv_fatbin", make::fatbin(90, "x")}});
  for (size_t size = 0; size < whole.size(); ++size)
    EXPECT_THROW(elf_fatbins(Source(whole.substr(0, size))), Error) << size;
}

TEST(Elf, WithoutSectionsIsNotTakenForEmpty) {
  std::string file = make::elf({{".nv_fatbin", make::fatbin(90, "x")}});
  make::put(file, offsetof(Elf64_Ehdr, e_shoff), uint64_t{0});
  EXPECT_EQ(refusal([&] { elf_fatbins(Source(file)); }),
            "its section table was removed, so its device code cannot be found");
}

TEST(Elf, TakesLargeSectionCountsFromTheFirstSection) {
  std::string file = make::elf({{".nv_fatbin", make::fatbin(90, "x")}});
  const auto table = field<uint64_t>(file, offsetof(Elf64_Ehdr, e_shoff));
  make::put(file, offsetof(Elf64_Ehdr, e_shnum), uint16_t{0});
  make::put(file, offsetof(Elf64_Ehdr, e_shstrndx), uint16_t{SHN_XINDEX});
  make::put(file, table + offsetof(Elf64_Shdr, sh_size), uint64_t{3});
  make::put(file, table + offsetof(Elf64_Shdr, sh_link), uint32_t{2});
  EXPECT_EQ(elf_fatbins(Source(file)).size(), 1);
}

TEST(Budget, StopsAtItsLimit) {
  Budget budget(7);
  budget.spend(4);
  budget.require(3);
  EXPECT_THROW(budget.spend(4), OverBudget);
  EXPECT_THROW(budget.require(UINT64_MAX), OverBudget);
}

// A zip file's member that holds these bytes.
Input deflated(const std::string& plain, Budget& budget, uint32_t crc_error = 0) {
  const auto* bytes = reinterpret_cast<const Bytef*>(plain.data());
  uLongf size = compressBound(plain.size());
  std::string packed(size, '\0');
  compress2(reinterpret_cast<Bytef*>(packed.data()), &size, bytes, plain.size(), 1);
  const auto crc = static_cast<uint32_t>(crc32_z(0, bytes, plain.size()));
  // Without zlib's own header and checksum.
  return deflated_member(Source(packed.substr(2, size - 6)), plain.size(), crc ^ crc_error, budget);
}

TEST(Deflate, GivesTheSameBytesInAnyOrder) {
  std::mt19937 random(1); // NOLINT(cert-msc32-c, cert-msc51-cpp): the test must be repeatable
  std::string plain(4 * limit::kMiB, '\0');
  for (size_t at = 0; at < plain.size(); at += random() % 50)
    plain[at] = static_cast<char>(random());
  Budget budget;
  Input member = deflated(plain, budget);
  for (int round = 0; round < 100; ++round) {
    const size_t offset = random() % plain.size();
    const size_t size = random() % (round % 2 ? 300 : limit::kMiB);
    ASSERT_TRUE(member.whole().peek(offset, size) == plain.substr(offset, size)) << offset;
  }
  EXPECT_EQ(refusal([&] { member.finish(); }), "accepted");
  EXPECT_EQ(refusal([&] { deflated(plain, budget, 1).finish(); }),
            "corrupt: its checksum (CRC) is wrong");
}

TEST(Deflate, InflatesALibraryOnlyOnce) {
  std::string section;
  for (int i = 0; i < 200; ++i)
    section += make::fatbin(90, std::string(100'000, 'x')) + std::string(i % 2 ? 8 : 0, '\0');
  const std::string library = make::elf({{".nv_fatbin", section}});
  Budget budget(library.size() + limit::kMiB);
  const Source source = deflated(library, budget).whole();
  prefetch_fatbins(source);
  EXPECT_EQ(elf_fatbins(source).size(), 200);
}

TEST(Loader, ReadsTheCacheBehindAnOlderOne) {
  std::string cache = "glibc-ld.so.cache1.1" + std::string(28 + 24, '\0') + "/lib/a.so";
  make::put(cache, 20, uint32_t{1});
  make::put(cache, 48 + 4, uint32_t{72 + 5});
  make::put(cache, 48 + 8, uint32_t{72});
  EXPECT_EQ(read_loader_cache("ld.so-1.7.0 " + cache), (LoaderCache{{"a.so", "/lib/a.so"}}));
}

TEST(Loader, TakesTheBestCachedBuildThatTheProcessorRuns) {
  const LoaderCache cache{{"a.so", "/lib/glibc-hwcaps/x86-64-v2/a.so"},
                          {"a.so", "/lib/glibc-hwcaps/x86-64-v4/a.so"},
                          {"a.so", "/lib/a.so"},
                          {"a.so", "/lib/glibc-hwcaps/x86-64-v3/a.so"}};
  EXPECT_EQ(cached_paths(cache, "a.so", {"x86-64-v3", "x86-64-v2"}),
            (Strings{"/lib/glibc-hwcaps/x86-64-v3/a.so", "/lib/glibc-hwcaps/x86-64-v2/a.so",
                     "/lib/a.so"}));
  EXPECT_EQ(cached_paths(cache, "a.so", {}), Strings{"/lib/a.so"});
}

TEST(Text, PrintableKeepsOnlyWhatATerminalShows) {
  EXPECT_EQ(printable(std::string("é\x1B[2J\r\n\0\x7F\xC2\x9B\xFF", 13)), "é?[2J???????");
}

} // namespace
} // namespace cuda_arch
