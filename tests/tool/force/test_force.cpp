// The wrapper's rewriting. tests/force/test_force_wrapper.py holds it against nvcc and against the
// audit.
#include "../../../detect/force/kernels.hpp"
#include "../../../detect/force/rewrite.hpp"
#include "../../../detect/force/system.hpp"

#include <gtest/gtest.h>

#include <map>

using namespace cuda_arch::force;

namespace {

struct Texts : Files {
  std::map<std::string, std::string> texts;

  std::string read(const std::string& path) override { return texts[path]; }
  std::string store(const std::string& text) override {
    const std::string path = "a copy" + std::to_string(text.size());
    texts[path] = text;
    return path;
  }
};

Command command(const std::string& line, const std::string& codes) {
  return {split(list_option + codes + "+103:100f+t1 " + line, " "), "", ""};
}

// Words, with --generate-code=arch=compute_86,code=sm_86 shortened to sm_86.
std::string shown(const Words& words) {
  std::string text;
  for (const std::string& word : words)
    text += " " + (starts_with(word, "--generate-code") ? word.substr(word.rfind('=') + 1) : word);
  return text.substr(text.empty() ? 0 : 1);
}

std::string forced(const std::string& line, const std::string& codes = "86-real+86-virtual") {
  Texts files;
  return shown(rewrite(command(line, codes), files).command.words);
}

// As in "90 to 86", or "".
std::string lowered(const std::string& line, const std::string& codes = "86-real+86-virtual") {
  Texts files;
  const Lowering lowering = rewrite(command(line, codes), files).lowering;
  std::string text;
  for (const Code& code : lowering.to)
    text += " to " + code.architecture();
  return text.empty() ? "" : lowering.from.architecture() + text;
}

TEST(Force, ReplacesEverySpelling) {
  for (const char* flags :
       {"", "-arch sm_35", "--gpu-architecture=all", "-arch=compute_30 --gpu-code sm_30,sm_35",
        "--generate-code=arch=compute_60,code=[sm_60,compute_60]", "-arch=8.6",
        "-gencode arch=compute_70,code=sm_70 arch=compute_75,code=sm_75"})
    EXPECT_EQ(forced(std::string("-c ") + flags + " k.cu"), "-c k.cu sm_86 compute_86") << flags;
}

TEST(Force, KeepsAllElse) {
  const Words others = {"-Xptxas", "-arch=sm_90", "", "-DA=\"b c\"", "-o", "-ptx", "a\\", "-arch"};
  Command given = command("", "86-real");
  given.words.insert(given.words.end(), others.begin(), others.end());
  Texts files;
  Words words = rewrite(given, files).command.words;
  words.pop_back();
  EXPECT_EQ(words, others);
}

TEST(Force, DoesNotReadALaunchersArguments) {
  EXPECT_EQ(forced("time -ptx /bin/nvcc -c", "86-real"), "time -ptx /bin/nvcc -c sm_86");
  EXPECT_EQ(forced("other -arch=sm_50 -I /a/nvcc", "86-real"), "other -I /a/nvcc sm_86");
}

TEST(Force, WithoutAListGivesTheDefault) {
  EXPECT_EQ(forced("-arch=sm_35 -c", ""), "-c");
}

TEST(Force, LeavesOtherCompilesAlone) {
  Texts files;
  const Command given{{std::string(instead_option) + "90", "c++", "-arch", "arm64"}, "", ""};
  EXPECT_EQ(shown(rewrite(given, files).command.words), "c++ -arch arm64");
}

TEST(Force, KeepsVariants) {
  const std::string mixed = "-gencode=arch=compute_80,code=sm_80 -arch=sm_90a";
  EXPECT_EQ(forced(mixed, "86-real+90-real+90-virtual"), "sm_86 sm_90a compute_90");
  EXPECT_EQ(forced(mixed), "sm_86 compute_86");
  EXPECT_EQ(forced("-arch=sm_90a"), "-arch=sm_90a");
  EXPECT_EQ(forced("-arch=compute_90a -code=sm_90a", "86-real+90-real"), "sm_90a");
  EXPECT_EQ(forced("-arch=compute_90 -code=sm_90,sm_90a", "90-real"), "sm_90a sm_90");
  EXPECT_EQ(forced("-arch=compute_100f -code=sm_100", "103-real"), "sm_100f");
  EXPECT_EQ(forced("-arch=compute_100 -code=sm_100,sm_100f", "100-real"), "sm_100f");
}

TEST(Force, GivesSomeOutputsOneArchitecture) {
  const std::string two = "80-real+89-real+89-virtual";
  EXPECT_EQ(forced("--ptx -arch=sm_89", two), "--ptx compute_80");
  EXPECT_EQ(forced("-optix-ir", two), "-optix-ir compute_80");
  EXPECT_EQ(forced("-cubin -arch=sm_75", two), "-cubin sm_80");
  EXPECT_EQ(forced("-cubin -arch=sm_89", two), "-cubin sm_89");
}

TEST(Force, KeepsLinkTimeOptimisation) {
  EXPECT_EQ(forced("-dc -gencode=arch=compute_75,code=lto_75", "86-real"), "-dc lto_86");
  EXPECT_EQ(forced("-dc -dlto -arch=sm_75"), "-dc lto_86 compute_86");
  EXPECT_EQ(forced("-dc -lto -arch=sm_75"), "-dc lto_86 compute_86");
  EXPECT_EQ(forced("-dlto k.cu"), "k.cu -dlto -arch=sm_86");
  EXPECT_EQ(forced("-dlink -dlto k.o", "80-real+90-real"), "-dlink k.o -dlto sm_80 sm_90");
}

TEST(Force, TakesTheLastList) {
  EXPECT_EQ(forced("-arch=sm_35 -D_CUDA_ARCH_LIST=90a-real", "86-real+90-real"), "sm_90a");
}

TEST(Force, RewritesVariablesAndOptionsFiles) {
  Texts files;
  files.texts = {{"plain", "-I\"a  b\"\n"},
                 {"outer", "-optf \"in ner\" -O3"},
                 {"in ner", "-DA=\"x -arch=sm_1\"\n\"-arch=sm_35\""},
                 {"loop", "-optf loop,loop"}};
  const Command given{{"-optf", "plain,outer", "-optf=loop"},
                      "-g -arch sm_50",
                      "-code=sm_50 -G -D_CUDA_ARCH_LIST=86-real"};
  const Command got = rewrite(given, files).command;
  EXPECT_EQ(shown(got.words), "-optf plain,a copy20 -optf=loop sm_86");
  EXPECT_EQ(files.texts["a copy20"], "-optf \"a copy19\" -O3");
  EXPECT_EQ(files.texts["a copy19"], "-DA=\"x -arch=sm_1\"\n");
  EXPECT_EQ(got.prepended + got.appended, "-g   -G ");
}

TEST(Force, KnowsWhichCompilesAreLowered) {
  EXPECT_EQ(lowered("-c k.cu -arch=sm_90"), "90 to 86");
  EXPECT_EQ(lowered("-x cu k.c -arch=sm_90", "75-real+86-real+90-real"), "90 to 75 to 86");
  EXPECT_EQ(lowered("k.cu -arch=compute_90 -code=sm_90,sm_90a,sm_100"), "90a to 86");
  for (const char* line :
       {"k.cu", "k.cu -arch=sm_86", "k.cu -arch=native", "k.cu -arch=sm_90a", "k.cu -arch=sm_90 -M",
        "k.o -arch=sm_90 -dlink", "-include k.cu -arch=sm_90"})
    EXPECT_EQ(lowered(line), "") << line;

  const std::string ours = "k.cu -gencode=arch=compute_86,code=[sm_86,compute_86] ";
  EXPECT_EQ(lowered(ours + instead_option + "100+90"), "90 to 86");
  EXPECT_EQ(lowered(ours + instead_option + " -arch=sm_90"), "90 to 86");
  for (const char* rest : {"", "75+90", "all", "90 -arch=sm_86"})
    EXPECT_EQ(lowered(ours + instead_option + rest), "") << rest;
}

TEST(Force, MakesPtxWithoutTouchingTheCommandsFiles) {
  Texts files;
  const Command given =
      command("nvcc -dc k.cu -o k.o -MD -MF k.d --keep -O3 -arch=sm_90", "86-real");
  EXPECT_EQ(shown(ptx_command(given, {90, 0, false}, "here", files).words),
            "nvcc k.cu -O3 -rdc=true -w -ptx -odir here compute_90");
}

TEST(Force, TellsIdleKernels) {
  const Ptx ptx(
      "\n.target sm_86, debug\n"
      ".extern .func (.param .b32 r) outside\n(\n.param .b64 p\n)\n;\n"
      ".func inner()\n{\n\tst.local.u32 [%rd1], 1; // st.global\n\tst.u32 [%SP+4], 1;\n}\n"
      ".func writer()\n{\n{\n}\nL1: @%p1 st.global.v2.u32 [%rd1], {%r1, %r2};\n}\n"
      ".func middle()\n{\n\tcall.uni \n\twriter, \n\t(\n\t);\n}\n"
      ".visible .entry a(\n)\n{\n\tcall.uni inner, ();\n\tbar.sync 0;\n\tret;\n}\n"
      ".visible .entry b()\n{\n\tcall.uni middle, ();\n}\n"
      ".entry c()\n{\n\tcall.uni (retval0), \n\toutside, \n\t(p);\n}\n");
  EXPECT_EQ(ptx.target, "86");
  EXPECT_EQ(ptx.kernels(false), Words{"a"});
  EXPECT_EQ(ptx.kernels(true), (Words{"b", "c"}));
}

TEST(Force, QuotesForWindows) {
  EXPECT_EQ(windows_word(R"(C:\a\)"), R"(C:\a\)");
  EXPECT_EQ(windows_word(R"(C:\a b\)"), R"("C:\a b\\")");
  EXPECT_EQ(windows_word(R"(a\"b)"), R"("a\\\"b")");
  EXPECT_EQ(windows_word(""), R"("")");
}

} // namespace
