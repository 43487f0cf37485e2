#pragma once

#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

namespace layer_bench {

// A map that keeps its keys in the order in which they first came.
template <class Group>
class Groups {
 public:
  Group& operator[](const std::string& key) {
    const auto [place, is_new] = places_.try_emplace(key, groups_.size());
    if (is_new) groups_.emplace_back(key, Group());
    return groups_[place->second].second;
  }

  auto begin() { return groups_.begin(); }
  auto end() { return groups_.end(); }

 private:
  std::vector<std::pair<std::string, Group>> groups_;
  std::unordered_map<std::string, std::size_t> places_;
};

}  // namespace layer_bench
