#pragma once

#include <string>
#include <vector>

#include "layers/value.h"
#include "layers/yaml/document.h"

namespace layer_bench {

// Another tool's layers, as the entries of a network file.
struct ImportedNetwork {
  struct Entry {
    Record keys;
    std::string comment;
    std::string place;  // in the other tool's file
  };

  // As a person would write it, with a line for each entry.
  std::string yaml_text() const;
  // The same, parsed, but with places in the other tool's file.
  yaml::Node document() const;

  std::string name;
  std::string comment;
  std::vector<Entry> entries;
};

// Text that a network file will not take for an expression.
std::string as_literal(const std::string& text);

}  // namespace layer_bench
