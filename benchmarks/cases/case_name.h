#pragma once

#include <string>

#include "support/text.h"

namespace layer_bench {

// Slashes part the fields of a name.
inline std::string as_name_field(const std::string& text) { return replace_all(text, "/", "."); }

// What every case's name starts with. Users store and filter by it, so it never changes.
struct CaseName {
  std::string text() const {
    return op + "/" + as_name_field(network) + "/" + as_name_field(layer) + "/" + dtype + "/" +
           layout + "/b" + batch;
  }

  std::string op;
  std::string network;
  std::string layer;
  std::string dtype;
  std::string layout;
  std::string batch;
};

}  // namespace layer_bench
