#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "layers/network.h"

namespace layer_bench {

// Which layer reads which, for a search that replaces groups of layers. The network stays as it is
// until `apply`.
class LayerGraph {
 public:
  using Group = std::vector<const Layer*>;

  explicit LayerGraph(Network& network);

  // Each is null if there is none, or if it is in a group that has been replaced.
  const Layer* maker_of(const std::string& tensor) const;
  const Layer* source_of(const Layer& layer, std::size_t input) const;
  const Layer* only_reader_of(const Layer& layer) const;
  Group readers_of(const std::string& tensor) const;

  // Whether they run alike, and nothing else needs what any of them makes, but for the last.
  bool can_replace(Group group) const;
  // A layer of that op, which has the group as its parts, and the name and place of the last.
  static Layer joined(Group group, std::shared_ptr<const Op> op, std::vector<std::string> from);
  // The new layers come where the last of the group was.
  void replace(const Group& group, std::vector<Layer> layers);
  void apply();

 private:
  Network& network_;
  std::map<std::string, const Layer*> makers_;
  std::map<std::string, Group> readers_;
  std::map<const Layer*, std::vector<Layer>> replacements_;
};

}  // namespace layer_bench
