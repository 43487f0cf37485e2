#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "support/errors.h"
#include "support/text.h"

namespace layer_bench {

// What users call an enum, and its enumerators in their order. An overload beside the enum gives
// them:
//
//   inline EnumWords words_of(Cache /*enum*/) { return {"cache mode", {"cold", "warm"}}; }
struct EnumWords {
  const char* kind;
  std::vector<std::string> names;
};

template <class Enum>
const std::vector<std::string>& enum_names() {
  static const std::vector<std::string> names = words_of(Enum()).names;
  return names;
}

template <class Enum>
std::string name_of(Enum value) {
  return enum_names<Enum>().at(static_cast<std::size_t>(value));
}

template <class Enum>
Enum parse_enum(std::string_view name) {
  const std::vector<std::string>& names = enum_names<Enum>();
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) throw InputError(unknown_word(words_of(Enum()).kind, name, names));
  return static_cast<Enum>(found - names.begin());
}

}  // namespace layer_bench
