#include "importers/selection.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "benchmarks/cases/lists.h"
#include "benchmarks/cases/sweep_file.h"
#include "importers/file_kind.h"
#include "importers/foreign_files.h"
#include "importers/network_sources.h"
#include "importers/shipped_files.h"
#include "layers/ops/op_table.h"

namespace layer_bench {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> default_networks() {
  return {"mobilenet_v1_0.5", "vgg19", "ssd300_vgg16", "yolov5l6"};
}

NetworkSource load_network(const std::string& word, const ReadingOptions& options = {},
                           const fs::path& folder = "") {
  const fs::path path = find_file("network", word, folder);
  NetworkSource source = read_network_source(file_meant_by(path), options);
  source.arguments.insert(source.arguments.begin(),
                          "--network=" + (path == folder / word ? path.string() : word));
  return source;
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

std::vector<NetworkSource> load_networks(const SweepOptions& options,
                                         const std::vector<std::string>& ops) {
  std::vector<NetworkSource> networks;
  for (const std::string& list : options.networks) {
    std::error_code ignored;  // a file's own name may hold a comma
    for (const auto& word :
         fs::exists(list, ignored) ? std::vector{list} : split_lists("--network", {list})) {
      networks.push_back(load_network(word, {ops, options.input_shapes}));
    }
  }
  if (!options.layers.empty()) networks.push_back(load_layers(options.layers));
  return networks;
}

// The file's networks are found from its own folder.
Selection load_sweep_file(const std::string& word, bool needs_networks,
                          const ReadingOptions& options) {
  const fs::path path = find_file("sweep", word, "");
  yaml::Node root;
  SweepFile file = explaining_yaml_file(path, "a sweep", [&] {
    if (kind_of_file(path) != FileKind::kOther) {
      throw InputError(path.string() + " is a network, which --network runs, and not a sweep");
    }
    root = yaml::parse_file(path);
    return read_sweep_file(root);
  });
  if (!options.ops.empty()) file.ops = options.ops;
  if (!needs_networks) return {.sweep = file.sweep, .ops = file.ops};
  for (const yaml::Node* network : file.networks) {
    network->blame([&] {
      for (const std::string& name : split_lists("network", {network->scalar()})) {
        file.sweep.networks.push_back(
            load_network(name, {file.ops, options.input_shapes}, path.parent_path()));
      }
    });
  }
  std::vector<std::string> names =
      file.networks.empty() ? default_networks() : std::vector<std::string>();
  for (const NetworkSource& source : file.sweep.networks) names.push_back(source.name());
  for (const yaml::Node* name : file.excluded_networks) {
    if (std::ranges::count(names, name->scalar()) == 0) {
      name->fail(unknown_word("network", name->text, names));
    }
  }
  return {.sweep = file.sweep, .ops = file.ops};
}

void set_from_flag(const std::string& flag, const std::string& key,
                   const std::vector<std::string>& lists, Sweep& sweep) {
  for (const Point& point : sweep.points) {
    if (find_field(point.settings, key) != nullptr) {
      throw InputError(
          fmt::format("{} cannot go with this sweep, whose point {} sets it", flag, point.name));
    }
  }
  List values = parse_values(flag, lists);
  const yaml::Node place{.place = flag};
  for (Value& value : values) value = place.blame([&] { return checked_setting(key, value); });
  sweep.set(key, std::move(values));
}

void set_params(const std::vector<std::string>& assignments, Sweep& sweep) {
  std::set<std::string> names;
  for (const std::string& assignment : assignments) {
    const std::size_t equals = assignment.find('=');
    if (equals == 0 || equals == std::string::npos || equals != assignment.rfind('=')) {
      throw InputError(fmt::format("--set takes one PARAM=VALUE,... and not '{}'", assignment));
    }
    const std::string name = assignment.substr(0, equals);
    check_param_name(name);
    if (!names.insert(name).second) {
      throw InputError(fmt::format("--set {0} is given twice; sweep it with --set {0}=A,B", name));
    }
    set_from_flag("--set " + name, name, {assignment.substr(equals + 1)}, sweep);
  }
}

void set_options(const SweepOptions& options, Sweep& sweep) {
  for (const Axis& axis : axes()) {
    const auto given = options.values.find(axis.key);
    if (given != options.values.end() && !given->second.empty()) {
      set_from_flag("--" + axis.key, axis.key, given->second, sweep);
    }
  }
  set_params(options.assignments, sweep);
}

}  // namespace

Selection load_selection(const SweepOptions& options) {
  Selection selection;
  for (const std::string& op : split_lists("--op", options.ops)) {
    selection.ops.push_back(find_op_kind(op).name);
  }
  const bool names_networks = !options.networks.empty() || !options.layers.empty();
  if (!options.sweep.empty()) {
    selection =
        load_sweep_file(options.sweep, !names_networks, {selection.ops, options.input_shapes});
  }
  Sweep& sweep = selection.sweep;
  if (names_networks) sweep.networks = load_networks(options, selection.ops);
  if (!options.input_shapes.empty() &&
      std::ranges::none_of(sweep.networks, [](const auto& each) { return !each.params.empty(); })) {
    throw InputError("--input is for an ONNX model, which --network names");
  }
  if (sweep.networks.empty()) {
    for (const std::string& name : default_networks()) sweep.networks.push_back(load_network(name));
  }
  set_options(options, sweep);
  return selection;
}

Selection load_selection(const RunOptions& options) {
  Selection selection = load_selection(options.sweep);
  if (!options.profile.is_on) return selection;
  LoadedVariant& base = selection.sweep.base;
  base.settings.profile = true;
  base.settings.cache = CacheMode::kWarm;
  for (const std::string& choice : options.profile.engines) {
    const std::size_t equals = choice.find('=');
    if (equals == std::string::npos) {
      throw InputError("--engine takes LAYER=ENGINE, and not '" + choice + "'");
    }
    base.engines[choice.substr(0, equals)] = choice.substr(equals + 1);
    base.arguments.push_back("--engine=" + choice);
  }
  if (options.profile.generates_weights) {
    for (NetworkSource& source : selection.sweep.networks) source.values_for = nullptr;
    base.arguments.emplace_back("--generate-weights");
  }
  return selection;
}

NetworkSettings load_settings(const SweepOptions& options) {
  Sweep sweep;
  set_options(options, sweep);
  Settings settings;
  for (const auto& [key, values] : sweep.axes) {
    if (values.size() != 1) throw InputError("import takes one value of " + key);
    if (yields_to_param(key)) {
      settings.params.emplace_back(key, values.front());
    } else {
      settings.set(key, values.front());
    }
  }
  return {.batch = settings.batch, .params = settings.params};
}

std::pair<LoadedVariant, Network> load_one_variant(const std::string& command,
                                                   const SweepOptions& options) {
  if (options.networks.empty() && options.layers.empty()) {
    throw InputError(command + " needs a network's name or file, or --layer");
  }
  const Selection selection = load_selection(options);
  const std::vector<LoadedVariant> variants = variants_of(selection.sweep);
  if (variants.size() != 1) {
    throw InputError(command + " takes one network, and one value of each option");
  }
  Network network = *variants.front().network;
  std::erase_if(network.layers, [&](const Layer& layer) { return !selection.selects(*layer.op); });
  if (network.layers.empty()) {
    throw InputError("--op " + join(selection.ops, ",") + " matches no layer");
  }
  return {variants.front(), network};
}

}  // namespace layer_bench
