#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "layers/shape.h"
#include "support/errors.h"
#include "support/named_enum.h"
#include "support/value.h"

namespace layer_bench {

constexpr std::int64_t kAnyNumber = -std::numeric_limits<std::int64_t>::max();  // as a lower bound

// Names the attribute at fault, so that the reader of a file can point at its line.
class AttributeError : public InputError {
 public:
  AttributeError(std::string key, const std::string& complaint)
      : InputError("'" + key + "' " + complaint), key_(std::move(key)) {}
  const std::string& key() const { return key_; }

 private:
  std::string key_;
};

// Typed access to the attributes that a user gave a layer. One with no fallback is required.
class Attributes {
 public:
  explicit Attributes(Record given) : given_(std::move(given)) {}

  const Value* find(const std::string& key) const { return find_field(given_, key); }

  bool flag(const std::string& key, bool fallback = false) const;
  double number(const std::string& key, std::optional<double> fallback = {}) const;
  double positive_number(const std::string& key, double fallback) const;
  std::int64_t count(const std::string& key, std::optional<std::int64_t> fallback = {}) const;
  // For a size that 0 switches off, as it is by default.
  std::int64_t count_or_0(const std::string& key) const;
  std::vector<std::int64_t> integers(const std::string& key) const;
  Shape shape(const std::string& key) const;
  template <class Enum>
  Enum choice(const std::string& key, std::optional<Enum> fallback = {}) const {
    return fallback && find(key) == nullptr ? *fallback : parse_enum<Enum>(required(key).text());
  }
  // Counts, written as one number for all the dimensions or as one for each.
  Shape per_dimension(const std::string& key, std::size_t dimensions,
                      const std::optional<Shape>& fallback = {}, std::int64_t least = 1) const;

  // Dimensions of a shape of that rank; a negative one counts from the end.
  std::size_t axis(const std::string& key, std::size_t rank, std::int64_t fallback) const;
  std::vector<std::size_t> axes(const std::string& key, std::size_t rank) const;

 private:
  const Value& required(const std::string& key) const;

  Record given_;
};

// The whole number in `value`, which is part of the attribute `key`.
std::int64_t integer_at_least(std::int64_t least, const Value& value, const std::string& key);

}  // namespace layer_bench
