#include "importers/networks/shape_list.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <filesystem>

#include "importers/networks/benchdnn_problem.h"
#include "importers/source_text.h"
#include "importers/unique_names.h"
#include "support/text.h"

namespace layer_bench {
namespace {

// Up to a comment. A quoted name may hold spaces.
std::vector<std::string> descriptors_in(const std::string& line) {
  std::vector<std::string> words;
  bool is_quoted = false;
  for (const std::string_view word : words_of(line)) {
    if (!is_quoted && word.starts_with('#')) break;
    (is_quoted ? words.back().append(" ") : words.emplace_back()).append(word);
    if (std::ranges::count(word, '"') % 2 == 1) is_quoted = !is_quoted;
  }
  return words;
}

ImportedNetwork::Entry entry_of(const std::string& word, bool is_transposed, UniqueNames& unique) {
  if (word.starts_with("--")) {
    throw InputError("that is an option of benchdnn's, but only problem descriptors are read");
  }
  if (std::ranges::count(word, '"') % 2 == 1) throw InputError("its quote is not closed");
  const benchdnn::Problem problem = benchdnn::read_problem(word, is_transposed);
  const std::string name = problem.name.empty() ? word.substr(0, word.find('n')) : problem.name;
  Record keys{{"name", as_literal(unique(replace_all(on_one_line(name), "*", "x")))}};
  append(keys, problem.layer);
  if (problem.repeats > 1) {
    keys.emplace_back("for", Record{{"copy", fmt::format("1..{}", problem.repeats)}});
  }
  return {.keys = keys, .comment = problem.comment};
}

}  // namespace

bool is_shape_list(const std::string& text) {
  constexpr std::size_t kEnoughBytes = 1'000'000;
  for (SourceText lines(text.substr(0, kEnoughBytes), ""); !lines.has_ended(); lines.advance()) {
    const std::vector<std::string> words = descriptors_in(lines.line());
    if (words.empty()) continue;
    const std::string& first = words.front();
    const bool is_option = first.starts_with("--") && first.size() > 2 &&
                           std::islower(static_cast<unsigned char>(first[2])) != 0;
    return is_option || benchdnn::starts_like_a_problem(first);
  }
  return false;
}

ImportedNetwork read_shape_list(const std::string& text, const std::string& origin,
                                bool is_transposed) {
  const std::filesystem::path file = origin;
  ImportedNetwork network{
      .name = usable_name(file.stem()),
      .origin = origin,
      .comment = "The problems of " + file.filename().string() + ", each alone."};
  UniqueNames unique;
  for (SourceText lines(text, origin); !lines.has_ended(); lines.advance()) {
    for (const std::string& word : descriptors_in(lines.line())) {
      try {
        network.entries.push_back(entry_of(word, is_transposed, unique));
      } catch (const InputError& error) {
        throw lines.error(word + ": " + error.what());
      }
      network.entries.back().place = fmt::format("{}:{}", origin, lines.line_number());
    }
  }
  return network;
}

}  // namespace layer_bench
