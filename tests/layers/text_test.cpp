#include "support/text.h"

#include "tests/support/checks.h"
#include "tests/support/scratch.h"

namespace layer_bench::testing {
namespace {

TEST(Text, SuggestsTheNearestWordOrListsTheChoices) {
  const Strings ops{"conv", "dense", "max_pool"};
  EXPECT_EQ(unknown_word("op", "cnov", ops), "unknown op 'cnov'; did you mean 'conv'?");
  EXPECT_EQ(suggestion("Conv2d", {"conv2"}), "; did you mean 'conv2'?");
  EXPECT_EQ(suggestion("maxpool", ops), "; did you mean 'max_pool'?");
  EXPECT_EQ(suggestion("lstm", ops), "; the choices are conv, dense, max_pool");
}

TEST(Text, KeepsThreeDigitsAcrossRounding) {
  EXPECT_EQ(with_prefix(1234567), "1.23 M");
  EXPECT_EQ(with_prefix(999.6), "1.00 k");
  EXPECT_EQ(with_prefix(12), "12 ");
  EXPECT_EQ(three_digits(9.996), "10.0");
  EXPECT_EQ(three_digits(0.001234), "0.00123");
}

TEST(Text, WrapsAtSpacesAndNeverInsideACharacter) {
  EXPECT_EQ(wrap("one two three", 7), (Strings{"one two", "three"}));
  EXPECT_EQ(wrap("abcdefgh", 3), (Strings{"abc", "def", "gh"}));
  EXPECT_EQ(wrap("abé", 3), (Strings{"ab", "é"}));
}

TEST(Text, AShellSplitsACommandIntoTheSameWords) {
  const Strings words{"plain-1.0", "it's", "", "$HOME `x` \\ \"", "{a: [1, 2]}", "*"};
  const Finished printed = Scratch().run("printf '%s\\n' " + shell_command(words));
  EXPECT_EQ(split(printed.out), words);
}

}  // namespace
}  // namespace layer_bench::testing
