#include "layers/yaml/loop.h"

#include <fmt/format.h>

#include "layers/ops/attributes.h"
#include "layers/yaml/limits.h"

namespace layer_bench::yaml {
namespace {

std::vector<Iteration> counted(const Node& count, const Lookup& lookup) {
  const std::int64_t copies = integer_at_least(0, evaluate(count, lookup), count.key);
  if (copies > kMaxEntries) count.fail(fmt::format("'repeat' must be at most {}", kMaxEntries));
  std::vector<Iteration> iterations;
  for (std::int64_t i = 0; i < copies; ++i) iterations.push_back({.suffix = fmt::format(".{}", i)});
  return iterations;
}

// The variables step together. A leading range numbers the copies; otherwise they count from 0.
std::vector<Iteration> over_variables(const Node& variables, const Lookup& lookup) {
  if (variables.entries().empty()) variables.fail("a loop needs a variable, such as {i: 0..3}");
  const Node& first = variables.entries().front();
  const bool numbered_by_value = first.text.find("..") != std::string::npos;
  std::vector<Iteration> iterations;
  for (ValueBudget budget; const Node& variable : variables.entries()) {
    const Value evaluated = evaluate_variable(variable, lookup);
    variable.blame([&] { budget.spend(evaluated); });
    const auto* values = evaluated.as<List>();
    if (values == nullptr) variable.fail("'" + variable.key + "' must be a list or a range");
    if (&variable == &first) {
      for (std::size_t i = 0; i < values->size(); ++i) {
        iterations.push_back(
            {.suffix = "." + (numbered_by_value ? (*values)[i] : Value(i)).text()});
      }
    }
    if (values->size() != iterations.size()) {
      variable.fail(fmt::format("'{}' has {} values, but '{}' has {}", variable.key, values->size(),
                                first.key, iterations.size()));
    }
    for (std::size_t i = 0; i < values->size(); ++i) {
      iterations[i].variables.emplace_back(variable.key, (*values)[i]);
    }
  }
  return iterations;
}

}  // namespace

Loop read_loop(const Node& entry, const Lookup& lookup) {
  const Node* repeat = entry.find("repeat");
  const Node* side_by_side = entry.find("for");
  if (repeat != nullptr && side_by_side != nullptr) {
    repeat->fail("'repeat' cannot go with 'for'; put one of them in a block");
  }
  if (side_by_side != nullptr) return {.iterations = over_variables(*side_by_side, lookup)};
  if (repeat == nullptr) return {.iterations = {Iteration{}}};
  return repeat->blame([&] {
    const bool has_variables = repeat->kind == Node::Kind::kMap;
    return Loop{
        .iterations = has_variables ? over_variables(*repeat, lookup) : counted(*repeat, lookup),
        .is_chain = true};
  });
}

}  // namespace layer_bench::yaml
