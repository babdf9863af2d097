#include <fnmatch.h>
#include <gtest/gtest.h>
#include <zstd.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "../make.hpp"
#include "base/glob.hpp"
#include "gpu/table.hpp"
#include "verdict/judge.hpp"

namespace cuda_arch {
namespace {

// What a toolkit builds from a CMake list, with LTO IR as "80-lto". No name means no kernel.
Fatbin build(Text list, Role role = Role::whole, const std::string& kernel = "k",
             Version toolkit = {12, 9}) {
  Fatbin fatbin{{}, role, 0, {}};
  for (const Text entry : list.empty() ? std::vector<Text>() : split(list, ';')) {
    const auto add = [&](Kind kind, Version version, const std::string& payload) {
      const Code code = Code::parse(kind, before(entry, "-")).value_or(Code());
      fatbin.images.push_back({code, version, Compression::none, payload.size(), Source(payload)});
    };
    const Text kind = after(entry, "-");
    if (kind.empty() || kind == "real")
      add(Kind::sass, {}, make::cubin(kernel, toolkit));
    if (kind.empty() || kind == "virtual")
      add(Kind::ptx, toolkits().at(toolkit).ptx_isa, kernel.empty() ? "" : ".entry " + kernel);
    if (kind == "lto")
      add(Kind::lto, {}, "");
  }
  return fatbin;
}

Judgement on(Text gpu, Text driver, const Fatbins& fatbins) {
  return judge({"", Format::fatbin, {}, fatbins}, {parse_gpu(gpu, Driver::parse(driver))}).at(0);
}

std::string h100(const Fatbins& fatbins, Text driver = "12.9") {
  return name(on("9.0", driver, fatbins).verdict);
}

Fatbin piece(Text list) {
  return build(list, Role::piece);
}

Fatbin linked(Text list) {
  return build(list, Role::linked);
}

Fatbin packed(Text list) {
  Fatbin fatbin = build(list);
  for (Image& image : fatbin.images) {
    const std::string plain = image.payload.all();
    std::string bytes(ZSTD_compressBound(plain.size()), '\0');
    bytes.resize(ZSTD_compress(bytes.data(), bytes.size(), plain.data(), plain.size(), 1));
    image.compression = Compression::zstd;
    image.payload = Source(bytes);
  }
  return fatbin;
}

TEST(Rule, PassesTheCasesThatTheModulePasses) {
  const std::map<Verdict, std::string> passing{
      {Verdict::runs, "sass"}, {Verdict::jit, "ptx"}, {Verdict::unverified, "unverified"}};
  std::ifstream file(CASES "/compatibility.jsonl");
  ASSERT_NE(file.peek(), EOF);
  for (std::string line; std::getline(file, line);) {
    const nlohmann::json row = nlohmann::json::parse(line);
    const auto text = [&](const char* key) { return row.at(key).get<std::string>(); };
    const Fatbin fatbin = build(text("list"), Role::whole, "k", Version::parse(text("toolkit")));
    const Judgement got = on(text("gpu"), text("driver"), {fatbin});
    EXPECT_EQ(got.problems.empty() ? passing.at(got.verdict) : name(got.problems[0].reason),
              text("verdict"))
        << line;
  }
}

TEST(Rule, BeforeCuda11TheMinorVersionCounts) {
  const Fatbins program{build("70-real", Role::whole, "k", {10, 2})};
  EXPECT_EQ(on("7.0", "10.1", program).verdict, Verdict::fails);
  EXPECT_EQ(on("7.0", "10.2", program).verdict, Verdict::runs);
}

TEST(Rule, LaterCuda11NeedsALaterDriverOfBranch450) {
  const Fatbins program{build("70-real", Role::whole, "k", {11, 8})};
  EXPECT_EQ(on("7.0", "450.51.05", program).verdict, Verdict::fails);
  EXPECT_EQ(on("7.0", "450.80.02", program).verdict, Verdict::runs);
}

TEST(Rule, CompressedCodeNeedsADriverForCuda124) {
  EXPECT_EQ(h100({build("90-real")}, "12.3"), "runs");
  EXPECT_EQ(h100({packed("90-real")}, "12.3"), "fails");
  EXPECT_EQ(h100({packed("90-real")}, "12.4"), "runs");
}

TEST(Rule, PtxFromPastTheTableIsTooNewForEveryDriverInIt) {
  const auto& [newest, toolkit] = *toolkits().rbegin();
  Fatbin fatbin = build("80-virtual");
  fatbin.images[0].version = {toolkit.ptx_isa.major, toolkit.ptx_isa.minor + 1};
  EXPECT_EQ(on("9.0", newest.str(), {fatbin}).problems.at(0).reason, Outcome::ptx_too_new);
}

TEST(Judge, FatbinsWithoutKernelsNeitherFailNorRescue) {
  EXPECT_EQ(h100({build("80-real", Role::whole, ""), build("80")}), "jit");
  EXPECT_EQ(h100({build("90-real", Role::whole, ""), build("80-real")}), "fails");
  EXPECT_EQ(h100({build("80-real", Role::whole, "")}), "none");
}

TEST(Judge, EachFatbinStandsAlone) {
  EXPECT_EQ(h100({build("90-real"), build("80-real")}), "partial");
  EXPECT_EQ(h100({build("90-real"), build("80")}), "jit");
}

TEST(Judge, AFailureIsFoundBehindManyEmptyFatbins) {
  Fatbins fatbins(100, build("80-real", Role::whole, ""));
  fatbins.push_back(build("80-real", Role::whole, "_Z4lastPi"));
  const Problem problem = on("9.0", "12.9", fatbins).problems.at(0);
  EXPECT_EQ(problem.fatbins, 1);
  EXPECT_EQ(problem.kernels, Strings{"last(int*)"});
}

TEST(Judge, OnlyCodeWithKernelsAsksForADriver) {
  const Fatbin empty = build("80-virtual", Role::whole, "");
  EXPECT_EQ(on("9.0", "13.0", {build("90-real"), empty}).driver.str(), "12.0");
  EXPECT_EQ(on("9.0", "13.0", {build("90-real"), build("80")}).driver.str(), "12.9");
}

TEST(Glob, AgreesWithTheCLibrary) {
  const std::vector<Text> parts = words("a b / * ? [ab] [!a] [a-c] []a]");
  const std::vector<Text> texts = words("a b ] ab a/b aab abab c/a]");
  const size_t n = parts.size();
  for (size_t i = 0; i < n * n * n; ++i) {
    std::string pattern(parts[i % n]);
    pattern.append(parts[i / n % n]).append(parts[i / n / n]);
    for (const Text text : texts)
      EXPECT_EQ(matches(pattern, text), fnmatch(pattern.c_str(), std::string(text).c_str(), 0) == 0)
          << pattern << " " << text;
  }
}

TEST(Judge, ADriverTooOldForSomeCodeFailsAll) {
  EXPECT_EQ(h100({build("90a-real"), build("90-real", Role::whole, "k", {13, 0})}), "fails");
}

// Whether a file with these lists, in this order, is partial and lacks code that it needs.
bool lacks(Text gpu, const Fatbins& fatbins) {
  const Judgement judgement = on(gpu, "12.9", fatbins);
  EXPECT_EQ(judgement.verdict, Verdict::partial);
  return judgement.incomplete;
}

TEST(Partial, TheGeneralListIsTheFirstWithKernels) {
  const Fatbin empty = build("80-real", Role::whole, "");
  EXPECT_FALSE(lacks("7.5", {empty, build("90a-real"), build("75-real;80"), build("80")}));
  EXPECT_TRUE(lacks("7.5", {build("80"), build("75-real;80")}));
}

TEST(Partial, SpecialisedKernelsMayShareTheGeneralPtx) {
  EXPECT_FALSE(lacks("7.5", {build("75-real;80-real;90-virtual"), build("80-real;90-virtual")}));
  EXPECT_TRUE(lacks("7.5", {build("75"), build("90-real")}));
}

TEST(Partial, JetsonTargetsCountWhereTheyAreAllThatThereIs) {
  EXPECT_FALSE(lacks("7.5", {build("75-real;80-real"), build("80-real;87-real")}));
  EXPECT_TRUE(lacks("8.6", {build("86-real"), build("87-real")}));
  EXPECT_TRUE(lacks("8.7", {build("72-real;87-real"), build("72-real")}));
}

constexpr Text kWide = "60-real;70-real;80-real;90";

TEST(Partial, NvidiasListsExcuseNothingOfTheProgram) {
  const Fatbin own = build("90-real");
  EXPECT_TRUE(lacks("9.0", {own, build("80-real"), packed(kWide), packed("90-real")}));
  EXPECT_TRUE(lacks("9.0", {own, packed(kWide), build("80-real")}));
  EXPECT_FALSE(lacks("9.0", {own, packed(kWide), build("80-real"), packed("100-real")}));
  EXPECT_TRUE(lacks("8.6", {build("90a-real"), packed(kWide)}));
  EXPECT_FALSE(lacks("8.6", {build("90a-real"), build(kWide)}));
}

TEST(Partial, AnotherMakersListExcusesOnlyItsOwnParts) {
  for (const Fatbin& own : {build("86-real"), packed("86-real")}) {
    EXPECT_FALSE(lacks("8.6", {own, build(kWide), build("70-real"), build("90-real")}));
    EXPECT_TRUE(lacks("8.6", {own, build(kWide), packed("100-real")}));
    EXPECT_TRUE(lacks("8.6", {own, build("90-real"), build(kWide)}));
  }
}

TEST(Partial, AVendorMayStartWithANarrowList) {
  const Fatbin cudnn = build("70-real", Role::whole, "_ZN5cudnn1kEv");
  EXPECT_FALSE(lacks("9.0", {cudnn, packed("90-real")}));
  EXPECT_TRUE(lacks("6.1", {build("61-real"), cudnn, packed("90-real")}));
  EXPECT_TRUE(lacks("9.0", {build("100a-real"), cudnn, packed("90-real")}));
}

TEST(Partial, TheLibrariesOfCuda10HaveNothingFromAmpereOn) {
  const Fatbins old{build("60-real;75"), packed("50-real;60-real;35-real;75"), packed("70-real"),
                    packed("60-real")};
  EXPECT_FALSE(lacks("7.5", old));
  EXPECT_TRUE(lacks("8.6", old));
}

TEST(Partial, SeparableCodeStandsWhereItWasLinked) {
  EXPECT_FALSE(lacks("7.5", {build("75-real;80-real"), linked("80-real"), piece("80-real")}));
  EXPECT_TRUE(lacks("7.5", {linked("80-real"), build("75-real;80-real"), piece("80-real")}));
}

TEST(Separable, TheDriverLinksAgainOnlyIfEveryPieceLoads) {
  EXPECT_EQ(h100({linked("80-real"), piece("80"), piece("80")}), "jit");
  EXPECT_EQ(h100({linked("80-real"), piece("80"), piece("80-real")}), "fails");
  EXPECT_EQ(h100({linked("80-real"), piece("80-lto")}), "fails");
  EXPECT_EQ(h100({linked("80-real"), piece("80")}, "12.4"), "fails");
}

TEST(Separable, PiecesDoNotRescueCodeThatWasCompiledWhole) {
  EXPECT_EQ(h100({linked("80-real"), piece("80"), build("80-real")}), "partial");
}

TEST(Separable, LinkedSassNeedsNoPieceToLoad) {
  EXPECT_EQ(h100({linked("90-real"), piece("80-virtual"), piece("90-lto")}, "12.4"), "runs");
}

TEST(Separable, APieceThatTheLinkerLeftOutIsCaught) {
  EXPECT_EQ(h100({linked("90-real"), piece("90"), piece("80-real")}), "partial");
}

TEST(Separable, SassThatWasNeverLinkedIsNoPass) {
  EXPECT_EQ(h100({linked("80-real"), piece("80-real;90-real")}), "fails");
  EXPECT_EQ(h100({linked(""), piece("90-real")}), "fails");
}

TEST(Separable, TheDeviceRuntimeSaysNothing) {
  const Fatbin runtime =
      build("75;90-real", Role::piece, "__nv_static_22_cuda_device_runtime_cu_k");
  EXPECT_EQ(h100({linked(""), piece("100-virtual"), runtime}), "fails");
  EXPECT_EQ(h100({runtime}), "none");
}

TEST(Separable, UnlinkedLtoCountsFromBelow) {
  EXPECT_EQ(h100({piece("80-lto")}), "jit");
  EXPECT_EQ(h100({piece("100-lto")}), "fails");
}

} // namespace
} // namespace cuda_arch
