#include "layers/yaml/schema.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>

#include "layers/ops/op_table.h"
#include "layers/yaml/frameworks.h"

namespace layer_bench::yaml {
namespace {

constexpr std::string_view kFormatVersion = "1";

// The keys that any entry under `layers` may have, beside its op's or its block's own.
std::vector<std::string> entry_keys() {
  return {"name", "op", "block", "from", "input", "dtype", "if", "unless", "repeat", "for"};
}

// Those that only an op may have.
constexpr std::array kLayerKeys{"source_name", "module",         "module_type", "calls",
                                "layout",      "pass",           "in_channels", "batch",
                                "fused",       "training_phase", "traced_time", "tied"};

std::vector<std::string> keys_of(const Node* map) {
  std::vector<std::string> keys;
  if (map == nullptr) return keys;
  for (const Node& entry : map->entries()) keys.push_back(entry.key);
  return keys;
}

void check_params(const Node& owner, const std::vector<std::string>& reserved) {
  const Node* params = owner.find("params");
  for (const std::string& name : keys_of(params)) {
    if (name == "batch") params->find(name)->fail("$batch is built in; --batch sets it");
    if (std::ranges::count(reserved, name) != 0) {
      params->find(name)->fail(
          fmt::format("'{}' is a key of every layer, so it cannot name a "
                      "block's parameter",
                      name));
    }
  }
}

// `type` is an op's attribute too, and may be a block's parameter.
void respell_op_key(Node& entry) {
  entry.respell_keys({"op", "block"});
  if (entry.find("op") != nullptr || entry.find("block") != nullptr) return;
  entry.respell_keys({"type"});
  if (Node* type = entry.find("type")) type->key = "op";
}

void check_entry(Node& entry, const Node* blocks) {
  respell_op_key(entry);
  std::vector<std::string> keys = entry_keys();
  const Node* op = entry.find("op");
  const Node* use = entry.find("block");
  if (op != nullptr && use != nullptr) entry.fail("a layer has either 'op' or 'block', not both");
  if (op == nullptr && use == nullptr) {
    for (const Node& key : entry.entries()) {
      if (key.key.starts_with("op:")) entry.allow_only(keys, "key");
    }
    for (const Node& key : entry.entries()) {
      const std::string hint = suggestion(key.key, {"op", "block"});
      if (hint.ends_with('?')) key.fail(fmt::format("unknown key '{}'{}", key.key, hint));
    }
    entry.fail("a layer needs an 'op', such as 'op: conv', or a 'block'");
  }
  const std::string type = (op != nullptr ? op : use)->scalar();
  std::vector<std::string> own_keys;
  std::optional<Dialect> dialect;
  if (op != nullptr) {
    own_keys = op->blame([&] { return find_op_kind(type).attributes; });
    keys.insert(keys.end(), kLayerKeys.begin(), kLayerKeys.end());
    dialect.emplace(entry);
  } else {
    const Node* block = blocks == nullptr ? nullptr : blocks->find(type);
    if (block == nullptr) use->fail(unknown_word("block", type, keys_of(blocks)));
    own_keys = keys_of(block->find("params"));
    keys.emplace_back("calls");
  }
  keys.insert(keys.begin(), own_keys.begin(), own_keys.end());
  entry.respell_keys(keys);
  entry.allow_only(keys, type + " key");
  if (dialect) dialect->complete(entry);
  if (entry.find("input") != nullptr && entry.find("from") != nullptr) {
    entry.fail("a layer with 'input' stands alone, so it cannot have 'from'");
  }
}

void check_layers(Node& owner, const Node* blocks) {
  Node* layers = owner.find("layers");
  if (layers == nullptr || layers->items().empty()) {
    owner.fail("there must be a 'layers' list with at least one layer");
  }
  for (Node& entry : layers->children) check_entry(entry, blocks);
}

}  // namespace

Node checked_network(Node root) {
  if (root.kind == Node::Kind::kList) root.fail("the list of layers must be under a 'layers:' key");
  const std::vector<std::string> file_keys{"format", "name",      "dtype",   "batch",   "params",
                                           "inputs", "constants", "weights", "outputs", "blocks",
                                           "layers", "framework", "assumed", "cache",   "choices",
                                           "refuse", "remarks",   "tokens"};
  const std::vector<std::string> block_keys{"params", "inputs", "constants", "weights",
                                            "scoped", "layers", "cache"};
  root.respell_keys(file_keys);
  root.expect_format(kFormatVersion);
  root.allow_only(file_keys, "key");
  check_params(root, {});
  Node* blocks = root.find("blocks");
  if (blocks != nullptr && !blocks->entries().empty()) {
    // A block may use a later one, whose `params` must then be found.
    for (Node& block : blocks->children) block.respell_keys(block_keys);
    for (Node& block : blocks->children) {
      block.allow_only(block_keys, "key of a block");
      check_params(block, entry_keys());
      check_layers(block, blocks);
    }
  }
  check_layers(root, blocks);
  return root;
}

}  // namespace layer_bench::yaml
