#include "layers/yaml/limits.h"

#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/mark.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <map>
#include <sstream>
#include <utility>
#include <vector>

#include "layers/yaml/document.h"

namespace layer_bench::yaml {
namespace {

struct Size {
  std::int64_t nodes = 0;
  std::size_t bytes = 0;
};

[[noreturn]] void fail(const std::string& origin, std::int64_t line, const std::string& cause) {
  throw LocatedError(fmt::format("{}:{}: {}", origin, line, cause));
}

std::string too_deep() { return fmt::format("nested more than {} deep", kMaxDepth); }
std::string too_many() { return fmt::format("expands to over {} values", kMaxNodes); }

class Tally final : public YAML::EventHandler {
 public:
  explicit Tally(std::string origin) : origin_(std::move(origin)) {}

  // yaml-cpp makes an empty document of a token that it cannot place, and never moves past it.
  void OnDocumentStart(const YAML::Mark& mark) override {
    if (std::exchange(document_start_, mark.pos) == mark.pos) {
      fail(origin_, mark.line + 1,
           fmt::format("not valid YAML at column {}: the value has ended, but more follows it",
                       mark.column + 1));
    }
    anchored_.clear();
  }
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    OnScalar(mark, "", anchor, "");
  }
  void OnScalar(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                const std::string& text) override {
    add(mark, anchored_[anchor] = {.nodes = 1, .bytes = text.size()});
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    if (!anchored_.contains(anchor)) {
      fail(origin_, mark.line + 1, "an alias is inside its own anchor");
    }
    add(mark, anchored_[anchor]);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    if (open_.size() > kMaxDepth) fail(origin_, mark.line + 1, too_deep());
    open_.emplace_back(anchor, total_);
    add(mark, {.nodes = 1});
  }
  void OnSequenceEnd() override {
    const auto& [anchor, before] = open_.back();
    anchored_[anchor] = {total_.nodes - before.nodes, total_.bytes - before.bytes};
    open_.pop_back();
  }

  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value style) override {
    OnSequenceStart(mark, tag, anchor, style);
  }
  void OnMapEnd() override { OnSequenceEnd(); }

 private:
  void add(const YAML::Mark& mark, const Size& size) {
    total_ = {total_.nodes + size.nodes, total_.bytes + size.bytes};
    if (total_.nodes > kMaxNodes) fail(origin_, mark.line + 1, too_many());
    if (total_.bytes > kMaxTextBytes) {
      fail(origin_, mark.line + 1, fmt::format("expands to over {} MiB", kMaxTextBytes >> 20U));
    }
  }

  std::string origin_;
  int document_start_ = -1;
  Size total_;
  std::map<YAML::anchor_t, Size> anchored_;
  std::vector<std::pair<YAML::anchor_t, Size>> open_;  // each with the total at its start
};

// yaml-cpp holds all the tokens between a pair of brackets before it gives out the first.
void check_brackets(const std::string& text, const std::string& origin) {
  constexpr std::int64_t kMostUnclosed = 10'000;  // a comment or a name may leave some
  std::int64_t line = 1;
  std::int64_t unclosed = 0;
  std::int64_t values = 0;
  for (const char c : text) {
    const int opens = static_cast<int>(c == '[' || c == '{');
    line += static_cast<int>(c == '\n');
    unclosed = std::max<std::int64_t>(0, unclosed + opens - static_cast<int>(c == ']' || c == '}'));
    values += opens + static_cast<int>(c == ',');
    if (unclosed > kMostUnclosed) fail(origin, line, too_deep());
    if (values > kMaxNodes) fail(origin, line, too_many());
  }
}

}  // namespace

void check_expansion(const std::string& text, const std::string& origin) {
  check_brackets(text, origin);
  std::istringstream stream(text);
  YAML::Parser parser(stream);
  for (Tally tally(origin); parser.HandleNextDocument(tally);) {
  }
}

}  // namespace layer_bench::yaml
