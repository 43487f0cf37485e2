#include "support/text_file.h"

#include "tests/support/checks.h"
#include "tests/support/scratch.h"

namespace layer_bench::testing {
namespace {

TEST(TextFile, IsTheSameHoweverItWasSavedAndWhereverItsPiecesEnd) {
  const Scratch scratch;
  std::string text;
  while (text.size() < 700'000) text += "r\u00e9seau \u5c64 \U0001f600\n";
  scratch.write("clean", text);
  for (const std::string save :
       {"cat", R"((printf '\xef\xbb\xbf'; cat))", R"(sed 's/$/\r/')", R"(tr '\n' '\r')",
        "iconv -f UTF-8 -t UTF-16 | gzip", R"((printf '\xfe\xff'; iconv -f UTF-8 -t UTF-16BE))"}) {
    scratch.run("cat clean | " + save + " >saved");
    EXPECT_TRUE(read_text_file(scratch.path() / "saved") == text) << save;
  }
}

TEST(TextFile, IsAlwaysValidUtf8) {
  EXPECT_EQ(decoded("caf\xe9 ok\xc3"), "caf\ufffd ok\ufffd");
  EXPECT_EQ(decoded(""), "");
}

}  // namespace
}  // namespace layer_bench::testing
