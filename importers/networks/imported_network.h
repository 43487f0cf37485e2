#pragma once

#include <string>
#include <vector>

#include "layers/shape.h"
#include "layers/yaml/document.h"
#include "support/value.h"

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

  // Gives the header those parameters and their defaults; "batch" may be one.
  void declare(const Record& params);

  std::string name;
  std::string origin;  // the other tool's file
  std::string comment;
  Record header;  // the keys between `name` and `layers`
  std::vector<Entry> entries;
  std::vector<std::string> sizes;  // that the user may set
  std::vector<std::string> notes;  // for the user: what was assumed, or could not be read
};

// Text that a network file will not take for an expression.
std::string as_literal(const std::string& text);
// With nothing that a name cannot hold, or that a row would write otherwise.
std::string usable_name(const std::string& text);

bool is_all(const Shape& values, std::int64_t value);
// One number if they are all the same.
Value compact(const Shape& values);

}  // namespace layer_bench
