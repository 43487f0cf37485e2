#include "results/io/repeatable_command.h"

#include <boost/tokenizer.hpp>

#include <algorithm>
#include <array>

#include "support/text.h"

namespace layer_bench {

Record command_fields(const std::vector<std::string>& arguments) {
  return {{"command", shell_command(arguments)}, {"arguments", arguments}};
}

// The first release's files have only the text, in which an apostrophe is '\''.
std::vector<std::string> stored_arguments(const Value& fields) {
  if (!fields["arguments"].is_unknown()) return texts_of(fields["arguments"]);
  const std::string text =
      replace_all(replace_all(fields["command"].text(), "\1", "\1\1"), R"('\'')", "\1'");
  const boost::tokenizer words(text, boost::escaped_list_separator('\1', ' ', '\''));
  return {words.begin(), words.end()};
}

std::vector<std::string> repeatable_words(const std::vector<std::string>& arguments,
                                          const std::string& also) {
  constexpr std::array kAboutOutput{"--benchmark_out", "--benchmark_out_format",
                                    "--benchmark_format", "--benchmark_context", "--html"};
  std::vector<std::string> words;
  bool is_dropped_value = false;
  for (const std::string& word : arguments) {
    const std::string flag = word.substr(0, word.find('='));
    const bool is_dropped = flag == also || std::ranges::count(kAboutOutput, flag) != 0;
    const bool is_kept =
        !is_dropped && !is_dropped_value && flag != "--resume" && flag != "--force";
    if (is_kept) words.push_back(word);
    is_dropped_value = is_dropped && flag == word;
  }
  return words;
}

}  // namespace layer_bench
