#include "benchmarks/cases/shard.h"

#include <fmt/format.h>

#include "benchmarks/cases/case_groups.h"
#include "support/text.h"

namespace layer_bench {

Shard::Shard(const std::string& text) {
  if (text.empty()) return;
  const std::size_t slash = text.find('/');
  const auto index = number_in<std::size_t>(text.substr(0, slash));
  count_ = number_in<std::size_t>(text.substr(slash + 1)).value_or(0);
  if (slash == std::string::npos || !index || count_ == 0 || count_ > kMostShards) {
    throw InputError(fmt::format(
        "--shard takes I/N, such as 0/4, with N from 1 to {}, and not '{}'", kMostShards, text));
  }
  index_ = *index;
  if (index_ >= count_) {
    throw InputError(fmt::format("--shard {}: shards count from 0, so the last is {}/{}", text,
                                 count_ - 1, count_));
  }
}

Value Shard::select(std::vector<Case>& cases, bool shares) const {
  if (count_ == 0) return {};
  const std::vector<std::size_t> shards = shards_of(cases, count_, shares);
  std::vector<Case> own;
  List places;
  for (std::size_t place = 0; place < cases.size(); ++place) {
    if (shards[place] != index_) continue;
    if (!cases[place].op().is_view()) places.emplace_back(place);
    own.push_back(std::move(cases[place]));
  }
  cases = std::move(own);
  return Record{{"index", index_}, {"count", count_}, {"places", places}};
}

}  // namespace layer_bench
