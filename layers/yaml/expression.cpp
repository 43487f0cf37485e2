#include "layers/yaml/expression.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <optional>

#include "layers/shape.h"
#include "layers/yaml/limits.h"

namespace layer_bench::yaml {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_name_character(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_';
}

// See evaluate_variable.
Value with_both_readings(const Value& whole, const Value& exact) {
  if (whole.as<List>() == nullptr) {
    return whole == exact ? whole : Record{{"whole", whole}, {"exact", exact}};
  }
  List items;
  std::ranges::transform(whole.items(), exact.items(), std::back_inserter(items),
                         with_both_readings);
  return items;
}

Value reading_of(const Value& variable, Division division) {
  if (variable.as<Record>() != nullptr) {
    return variable[division == Division::kWhole ? "whole" : "exact"];
  }
  if (variable.as<List>() == nullptr) return variable;
  List items;
  for (const Value& item : variable.items()) items.push_back(reading_of(item, division));
  return items;
}

// Reads the pieces that arithmetic and interpolation share.
class Scanner {
 public:
  Scanner(std::string_view text, const Lookup& lookup) : rest_(text), lookup_(lookup) {}

  bool at_end() const { return rest_.empty(); }
  char peek(std::size_t ahead = 0) const { return ahead < rest_.size() ? rest_[ahead] : '\0'; }

  bool take(std::string_view token) {
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  std::string take_while(const auto& wanted) {
    std::size_t length = 0;
    while (length < rest_.size() && wanted(rest_[length])) ++length;
    const std::string_view taken = rest_.substr(0, length);
    rest_.remove_prefix(length);
    return std::string(taken);
  }

  // What follows a `$`: a name, then an index such as `.1` or `.$i` for as long as it is a list.
  Value variable(Division division) {
    const bool braced = take("{");
    const std::string name = take_name();
    Value value = lookup_(name);
    while (value.as<List>() != nullptr && peek() == '.' && (is_digit(peek(1)) || peek(1) == '$')) {
      take(".");
      const Value index =
          take("$") ? lookup_(take_while(is_name_character)) : whole_number(take_while(is_digit));
      value = element(*value.as<List>(), reading_of(index, Division::kWhole), name);
    }
    if (braced && !take("}")) throw InputError(fmt::format("'${{{}' lacks its '}}'", name));
    return reading_of(value, division);
  }

  Value number() {
    double real = 0;
    const auto [end, error] = std::from_chars(rest_.begin(), rest_.end(), real);
    if (error != std::errc()) throw InputError(fmt::format("'{}' is not a usable number", rest_));
    const std::string_view token(rest_.begin(), end);
    rest_.remove_prefix(token.size());
    return token.find_first_of(".eE") == std::string_view::npos ? whole_number(token) : real;
  }

 private:
  // The longest dotted name that something has. A number at the very end is always an index,
  // so that `$body.1` is a dimension of body even where there is a layer body.1.
  std::string take_name() {
    std::string name = take_while(is_name_character);
    if (name.empty()) throw InputError("'$' must be followed by a name");
    std::size_t taken = 0;
    for (std::size_t end = 0; peek(end) == '.' && is_name_character(peek(end + 1));) {
      const bool is_number = is_digit(peek(end + 1));
      for (++end; is_name_character(peek(end));) ++end;
      if (is_number && peek(end) != '.') break;
      if (!lookup_(name + std::string(rest_.substr(0, end))).is_unknown()) taken = end;
    }
    name += rest_.substr(0, taken);
    rest_.remove_prefix(taken);
    return name;
  }

  static Value whole_number(std::string_view digits) {
    std::int64_t number = 0;
    if (std::from_chars(digits.begin(), digits.end(), number).ec != std::errc()) {
      throw InputError(fmt::format("{} overflows 64 bits", digits));
    }
    return number;
  }

  static Value element(const List& list, const Value& index, const std::string& name) {
    const auto* position = index.as<std::int64_t>();
    if (position == nullptr || *position < 0 || *position >= std::ssize(list)) {
      throw InputError(fmt::format("${} is {}, which has no element {}", name,
                                   reading_of(list, Division::kWhole).text(), index.text()));
    }
    return list[*position];
  }

  std::string_view rest_;
  const Lookup& lookup_;
};

std::int64_t apply_to_integers(char operation, std::int64_t left, std::int64_t right) {
  if (operation == '+') return checked_add(left, right);
  if (operation == '-') return checked_add(left, checked_multiply(-1, right));
  if (operation == '*') return checked_multiply(left, right);
  if (right == -1) return operation == '/' ? checked_multiply(left, -1) : 0;
  return operation == '/' ? left / right : left % right;
}

double apply_to_decimals(char operation, double left, double right) {
  if (operation == '+') return left + right;
  if (operation == '-') return left - right;
  if (operation == '*') return left * right;
  return operation == '/' ? left / right : std::fmod(left, right);
}

// A flag counts as 0 or 1.
Value as_operand(const Value& value) {
  return value.as<bool>() == nullptr ? value : Value(value == true ? 1 : 0);
}

// '<' and '>' stand for min and max.
Value apply(char operation, const Value& first, const Value& second, Division division) {
  const Value left = as_operand(first);
  const Value right = as_operand(second);
  const std::optional<double> left_number = left.as_number();
  const std::optional<double> right_number = right.as_number();
  if (!left_number || !right_number) {
    throw InputError(fmt::format("'{}' needs numbers, not '{}'", operation,
                                 (left_number ? right : left).text()));
  }
  if (operation == '<' || operation == '>') {
    return (*left_number < *right_number) == (operation == '<') ? left : right;
  }
  if ((operation == '/' || operation == '%') && *right_number == 0) {
    throw InputError("division by zero");
  }
  const bool is_fraction = operation == '/' && division == Division::kExact &&
                           std::fmod(*left_number, *right_number) != 0;
  if (left.as<double>() == nullptr && right.as<double>() == nullptr && !is_fraction) {
    return apply_to_integers(operation, *left.as<std::int64_t>(), *right.as<std::int64_t>());
  }
  const double result = apply_to_decimals(operation, *left_number, *right_number);
  if (!std::isfinite(result)) throw InputError("a number overflows");
  return result;
}

// Recursive descent. Every rule gives nothing if the text turns out not to be arithmetic.
class Arithmetic {
 public:
  Arithmetic(std::string_view text, const Lookup& lookup, Division division = Division::kWhole)
      : scanner_(text, lookup), division_(division) {}

  std::optional<Value> whole_text() {
    std::optional<Value> value = sum(0);
    if (!scanner_.at_end()) value.reset();
    return value;
  }

 private:
  std::optional<Value> sum(int depth) {
    return chain("+-", [&] { return chain("*/%", [&] { return factor(depth); }); });
  }

  std::optional<Value> chain(std::string_view operations, const auto& operand) {
    std::optional<Value> left = operand();
    while (left && operations.find(scanner_.peek()) != std::string_view::npos) {
      const char operation = scanner_.peek();
      scanner_.take({&operation, 1});
      const std::optional<Value> right = operand();
      if (!right) return std::nullopt;
      left = apply(operation, *left, *right, division_);
    }
    return left;
  }

  std::optional<Value> factor(int depth) {
    if (depth > kMaxDepth) throw InputError("the expression is nested too deeply");
    skip_spaces();
    std::optional<Value> value;
    if (scanner_.take("-")) {
      value = factor(depth + 1);
      if (value) value = apply('-', 0, *value, division_);
    } else if (scanner_.take("(")) {
      value = sum(depth + 1);
      if (!scanner_.take(")")) return std::nullopt;
    } else if (const bool is_min = scanner_.take("min("); is_min || scanner_.take("max(")) {
      value = extreme(is_min ? '<' : '>', depth + 1);
    } else if (scanner_.take("$")) {
      value = scanner_.variable(division_);
    } else if (is_digit(scanner_.peek(scanner_.peek() == '.' ? 1 : 0))) {
      value = scanner_.number();
    }
    skip_spaces();
    return value;
  }

  std::optional<Value> extreme(char operation, int depth) {
    const std::optional<Value> first = sum(depth);
    if (!first || !scanner_.take(",")) return std::nullopt;
    const std::optional<Value> second = sum(depth);
    if (!second || !scanner_.take(")")) return std::nullopt;
    return apply(operation, *first, *second, division_);
  }

  void skip_spaces() {
    scanner_.take_while([](char c) { return c == ' '; });
  }

  Scanner scanner_;
  Division division_;
};

std::optional<Value> range(std::string_view text, const Lookup& lookup) {
  const std::size_t dots = text.find("..");
  if (dots == std::string_view::npos) return std::nullopt;
  const auto from = Arithmetic(text.substr(0, dots), lookup).whole_text();
  const auto to = Arithmetic(text.substr(dots + 2), lookup).whole_text();
  if (!from || !to) return std::nullopt;
  const auto* first = from->as<std::int64_t>();
  const auto* last = to->as<std::int64_t>();
  if (first == nullptr || last == nullptr) throw InputError("a range's ends must be whole numbers");
  const std::int64_t length = checked_add(apply_to_integers('-', *last, *first), 1);
  if (length < 0) throw InputError(fmt::format("the range {}..{} runs backwards", *first, *last));
  if (length > kMaxEntries) {
    throw InputError(fmt::format("a range may hold at most {} values", kMaxEntries));
  }
  List values;
  for (std::int64_t i = 0; i < length; ++i) values.emplace_back(*first + i);
  return values;
}

void check_size(std::int64_t size) {
  if (size <= kMaxValueSize) return;
  throw InputError(fmt::format("values grow to over {} elements or letters", kMaxValueSize));
}

}  // namespace

void ValueBudget::spend(const Value& value, int depth) {
  if (depth > kMaxDepth) {
    throw InputError(fmt::format("lists are nested more than {} deep", kMaxDepth));
  }
  const auto* text = value.as<std::string>();
  check_size(size_ += text == nullptr ? 1 : 1 + std::ssize(*text));
  for (const Value& item : value.items()) spend(item, depth + 1);
}

Value no_variables(const std::string& name) {
  throw InputError(fmt::format("${} cannot be used here", name));
}

Value evaluate(std::string_view text, const Lookup& lookup, Division division) {
  if (text == "true" || text == "True" || text == "TRUE") return true;
  if (text == "false" || text == "False" || text == "FALSE") return false;
  if (auto values = range(text, lookup)) return *values;
  if (auto value = Arithmetic(text, lookup, division).whole_text()) return *value;
  return interpolate(text, lookup);
}

Value evaluate(const Node& node, const Lookup& lookup, Division division) {
  if (node.kind == Node::Kind::kEmpty) {
    node.fail(node.key.empty() ? "a value is missing" : "'" + node.key + "' has no value");
  }
  if (node.kind != Node::Kind::kList) {
    const Value value = node.blame([&] { return evaluate(node.scalar(), lookup, division); });
    // "3" is harmless as a number, but "01" or "2-1" would change inside a name.
    const bool is_literal = node.is_quoted && node.text.find('$') == std::string::npos;
    return is_literal && value.as_number() && value.text() != node.text ? node.text : value;
  }
  List values;
  for (ValueBudget budget; const Node& item : node.items()) {
    values.push_back(evaluate(item, lookup, division));
    item.blame([&] { budget.spend(values.back()); });
  }
  return values;
}

Value evaluate_variable(const Node& node, const Lookup& lookup) {
  Value whole = evaluate(node, lookup);
  try {
    return with_both_readings(whole, evaluate(node, lookup, Division::kExact));
  } catch (const InputError&) {
    return whole;  // as when only the fraction makes a divisor 0
  }
}

std::string interpolate(std::string_view text, const Lookup& lookup) {
  Scanner scanner(text, lookup);
  std::string result;
  while (!scanner.at_end()) {
    result += scanner.take_while([](char c) { return c != '$'; });
    if (scanner.take("$")) {
      result += scanner.take("$") ? "$" : scanner.variable(Division::kWhole).text();
    }
    check_size(std::ssize(result));
  }
  return result;
}

}  // namespace layer_bench::yaml
