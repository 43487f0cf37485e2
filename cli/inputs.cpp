#include "cli/inputs.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "benchmarks/filter.h"
#include "cli/lists.h"
#include "layers/ops/op_table.h"

namespace layer_bench {
namespace {

namespace fs = std::filesystem;

// These have, or may get, a place of their own in a case's name.
constexpr std::array kOptionNames{"batch", "cache", "threads", "device",
                                  "algo",  "pass",  "fuse",    "point"};

fs::path shipped_folder() {
  const fs::path program = fs::read_symlink("/proc/self/exe");
  return fs::weakly_canonical(program.parent_path().parent_path() / "share/layer_bench/networks");
}

std::vector<std::string> shipped_names() {
  std::vector<std::string> names;
  for (const auto& entry : fs::directory_iterator(shipped_folder())) {
    if (entry.path().extension() == ".yaml") names.push_back(entry.path().stem());
  }
  std::ranges::sort(names);
  return names;
}

// A shipped name wins over a file of that name, which "./" selects.
NetworkSource load_network(const std::string& word) {
  fs::path path = word;
  std::error_code ignored;
  if (std::ranges::count(shipped_names(), word) != 0) {
    path = shipped_folder() / (word + ".yaml");
  } else if (!fs::exists(path, ignored) && !path.has_parent_path() && !word.ends_with("ml")) {
    throw InputError(unknown_word("network or file", word, shipped_names()));
  }
  return {.root = yaml::parse_file(path),
          .default_name = path.stem(),
          .arguments = {"--network=" + word}};
}

// All the --layer options are the layers of one network.
NetworkSource load_layers(const std::vector<std::string>& texts) {
  using yaml::Node;
  NetworkSource source{.root = {.kind = Node::Kind::kMap, .place = "--layer"},
                       .default_name = "layer"};
  Node layers{.kind = Node::Kind::kList, .place = "--layer", .key = "layers"};
  for (const std::string& text : texts) {
    const std::size_t number = layers.children.size() + 1;
    layers.children.push_back(
        yaml::parse(text, texts.size() == 1 ? "--layer" : fmt::format("--layer #{}", number)));
    source.arguments.push_back("--layer=" + text);
  }
  source.root.children = {layers};
  return source;
}

// A file's own name may hold a comma.
std::vector<std::string> network_words(const std::vector<std::string>& lists) {
  std::vector<std::string> words;
  for (const std::string& list : lists) {
    std::error_code ignored;
    const auto items =
        fs::exists(list, ignored) ? std::vector{list} : split_lists("--network", {list});
    words.insert(words.end(), items.begin(), items.end());
  }
  return words;
}

std::vector<std::int64_t> parse_batches(const std::vector<std::string>& lists) {
  std::vector<std::int64_t> batches;
  for (const Value& value : parse_values("--batch", lists)) {
    batches.push_back(integer_at_least(1, value, "--batch"));
  }
  return batches;
}

std::vector<std::pair<std::string, List>> parse_params(
    const std::vector<std::string>& assignments) {
  std::vector<std::pair<std::string, List>> params;
  for (const std::string& assignment : assignments) {
    const std::size_t equals = assignment.find('=');
    if (equals == 0 || equals == std::string::npos || equals != assignment.rfind('=')) {
      throw InputError(fmt::format("--set takes one PARAM=VALUE,... and not '{}'", assignment));
    }
    const std::string name = assignment.substr(0, equals);
    if (std::ranges::count(kOptionNames, name) != 0) {
      throw InputError(fmt::format(
          "--set {0}: '{0}' is kept for an option, such as --batch, so it cannot be a parameter",
          name));
    }
    if (std::ranges::any_of(params, [&](const auto& param) { return param.first == name; })) {
      throw InputError(fmt::format("--set {0} is given twice; sweep it with --set {0}=A,B", name));
    }
    params.emplace_back(name, parse_values("--set " + name, {assignment.substr(equals + 1)}));
  }
  return params;
}

// Leaves the default in `values` if the option is not given.
template <class T>
void parse_words(const std::string& flag, const std::vector<std::string>& lists, const auto& parse,
                 std::vector<T>& values) {
  if (!lists.empty()) values.clear();
  for (const std::string& word : split_lists(flag, lists)) values.push_back(parse(word));
}

std::optional<DType> parse_dtype(const std::string& word) {
  if (word == "native") return std::nullopt;
  return parse_enum<DType>(word);
}

}  // namespace

Sweep load_sweep(const NetworkOptions& options) {
  Sweep sweep{.batches = parse_batches(options.batches),
              .params = parse_params(options.assignments)};
  parse_words("--dtype", options.dtypes, parse_dtype, sweep.dtypes);
  std::vector<std::string> networks = network_words(options.networks);
  if (networks.empty() && options.layers.empty()) networks = {"mobilenet_v1_0.5", "vgg19"};
  for (const std::string& word : networks) sweep.networks.push_back(load_network(word));
  if (!options.layers.empty()) sweep.networks.push_back(load_layers(options.layers));
  return sweep;
}

std::vector<Case> select_cases(const RunOptions& options) {
  Sweep sweep = load_sweep(options.network);
  sweep.threads = options.threads;
  parse_words("--layout", options.layouts, parse_enum<LayoutChoice>, sweep.layouts);
  parse_words("--cache", options.caches, parse_enum<CacheMode>, sweep.caches);
  std::vector<std::string> ops;
  parse_words("--op", options.ops, [](const auto& word) { return find_op_kind(word).name; }, ops);
  const Filter filter(options.filter);

  std::vector<Case> cases = cases_of(variants_of(sweep));
  std::erase_if(cases, [&](const Case& each) {
    return !ops.empty() && std::ranges::count(ops, each.op().name()) == 0;
  });
  if (cases.empty()) throw InputError("--op " + join(ops, ",") + " matches no layer");
  const std::string example = cases.front().name;
  std::erase_if(cases, [&](const Case& each) { return !filter.selects(each.name); });
  if (cases.empty()) {
    throw InputError(
        fmt::format("--benchmark_filter '{}' matches no case; their names look like {}",
                    options.filter, example));
  }
  return cases;
}

}  // namespace layer_bench
