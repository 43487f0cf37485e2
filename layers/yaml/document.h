#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "support/errors.h"

// YAML as a tree of plain nodes that know where they were written.
namespace layer_bench::yaml {

// An InputError whose message already starts with its file and line.
class LocatedError : public InputError {
 public:
  using InputError::InputError;
};

struct Node {
  enum class Kind : std::uint8_t { kEmpty, kScalar, kList, kMap };

  Kind kind = Kind::kEmpty;
  std::string place;  // "net.yaml:12"
  std::string key;    // under which its parent map holds it
  std::string text;   // a scalar's
  bool is_quoted = false;
  std::vector<Node> children;

  // Null if this map has no such key.
  const Node* find(std::string_view wanted) const;
  Node* find(std::string_view wanted);
  // Fails if it has none.
  const Node& at(std::string_view wanted) const;

  // Each checks the node's kind first. An empty node passes for an empty list or map.
  const std::string& scalar() const;
  const std::vector<Node>& items() const;
  const std::vector<Node>& entries() const;

  // The entries of the map under that key; none if there is no such key.
  const std::vector<Node>& entries_under(std::string_view wanted) const;

  // Fails if this map has a `format` other than that.
  void expect_format(std::string_view version) const;

  // Gives each key of this map the spelling that it has among those. Fails if two become one.
  void respell_keys(const std::vector<std::string>& keys);

  // Fails, with the nearest known key, if this map has any other.
  void allow_only(const std::vector<std::string>& keys, std::string_view kind_of_key) const;

  [[noreturn]] void fail(const std::string& cause) const;

  // Runs `work`, and adds this node's place to an InputError that has none.
  auto blame(const auto& work) const -> decltype(work()) {
    try {
      return work();
    } catch (const LocatedError&) {
      throw;
    } catch (const InputError& error) {
      fail(error.what());
    }
  }
};

// Throws InputError if a comma of this list may mark thousands: that of "1,024", or the only one
// with no space after it in "1, 8,192".
void refuse_grouped_digits(std::string_view list);

// `origin` stands for the text in messages: a path, or the flag that gave it.
Node parse(const std::string& written, const std::string& origin);
Node parse_file(const std::string& path);

}  // namespace layer_bench::yaml
