#pragma once

#include <map>
#include <set>
#include <string>

namespace layer_bench {

// Gives each name that has come before a number.
class UniqueNames {
 public:
  std::string operator()(const std::string& name) {
    std::string unique = name;
    for (int& uses = uses_[name]; !given_.insert(unique).second;) {
      unique = name + "#" + std::to_string(++uses + 1);
    }
    return unique;
  }

 private:
  std::map<std::string, int> uses_;
  std::set<std::string> given_;
};

}  // namespace layer_bench
