#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "support/errors.h"
#include "support/text.h"

namespace layer_bench {

// Specialise with `kKind`, what users call the enum, and `kNames`, in the enumerators' order.
template <class Enum>
struct EnumNames;

template <class Enum>
std::string name_of(Enum value) {
  return EnumNames<Enum>::kNames.at(static_cast<std::size_t>(value));
}

template <class Enum>
Enum parse_enum(std::string_view name) {
  const auto& names = EnumNames<Enum>::kNames;
  const auto found = std::find(names.begin(), names.end(), name);
  if (found == names.end()) {
    throw InputError(unknown_word(EnumNames<Enum>::kKind, name, {names.begin(), names.end()}));
  }
  return static_cast<Enum>(found - names.begin());
}

}  // namespace layer_bench
