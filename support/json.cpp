#include "support/json.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <limits>

#include "support/errors.h"

namespace layer_bench {
namespace {

using Json = nlohmann::ordered_json;

struct ToJson {
  Json operator()(std::monostate /*unknown*/) const { return nullptr; }
  Json operator()(double number) const { return std::isfinite(number) ? Json(number) : Json(); }
  Json operator()(const auto& scalar) const { return scalar; }
  Json operator()(const List& list) const {
    Json::array_t array;
    array.reserve(list.size());
    for (const Value& item : list) array.push_back(item.visit(*this));
    return array;
  }
  Json operator()(const Record& record) const {
    Json::object_t object;
    object.reserve(record.size());  // since growing would copy each field whole
    for (const auto& [name, value] : record) {
      Json field = value.visit(*this);
      if (!field.is_null()) object[name] = std::move(field);
    }
    return object;
  }
};

// Keeps every byte in its place, so that messages can point at the original.
std::string made_strict(std::string text) {
  bool is_in_string = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '"') {
      is_in_string = !is_in_string;
    } else if (is_in_string) {
      if (static_cast<unsigned char>(text[i]) < ' ') text[i] = ' ';
      if (text[i] == '\\') ++i;
    } else if (std::string_view("-NIni").find(text[i]) != std::string_view::npos) {
      for (const std::string_view word :
           {"NaN", "-NaN", "Infinity", "-Infinity", "nan", "-nan", "inf", "-inf"}) {
        if (text.compare(i, word.size(), word) != 0) continue;
        text.replace(i, word.size(), fmt::format("{:<{}}", "[]", word.size()));
      }
    }
  }
  return text;
}

// Builds the value as the parser goes, so that an error leaves what came before it.
class Builder final : public nlohmann::json_sax<nlohmann::json> {
 public:
  explicit Builder(ItemTaker take) : take_(std::move(take)) {}

  bool null() override { return add({}); }
  bool boolean(bool flag) override { return add(flag); }
  bool number_integer(std::int64_t number) override { return add(number); }
  bool number_unsigned(std::uint64_t number) override {
    const bool fits = number <= std::numeric_limits<std::int64_t>::max();
    return fits ? add(number) : add(static_cast<double>(number));
  }
  bool number_float(double number, const std::string& /*text*/) override { return add(number); }
  bool string(std::string& text) override { return add(std::move(text)); }
  bool binary(nlohmann::json::binary_t& /*bytes*/) override { return false; }
  bool start_object(std::size_t /*size*/) override { return open(true); }
  bool start_array(std::size_t /*size*/) override { return open(false); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }
  bool key(std::string& name) override {
    open_.back().key = std::move(name);
    return true;
  }
  bool parse_error(std::size_t position, const std::string& /*token*/,
                   const nlohmann::json::exception& error) override {
    const std::string_view message = error.what();
    const std::size_t dash = message.find(" - ");
    const std::string_view cause = message.substr(dash == std::string_view::npos ? 0 : dash + 3);
    complaint = cause.substr(0, cause.find("; last read"));
    error_position = position;
    return false;
  }

  Value complete_part() {
    while (open_.size() > 2 || (open_.size() == 2 && open_.back().is_record)) open_.pop_back();
    while (!open_.empty()) close();
    return std::move(root_);
  }

  std::string complaint;
  std::size_t error_position = 0;  // counted from 1

 private:
  struct Container {
    bool is_record = false;
    std::string key;
    Record fields;
    List items;
  };

  bool open(bool is_record) {
    constexpr std::size_t kDeepest = 100;
    open_.push_back({.is_record = is_record});
    if (open_.size() > kDeepest) complaint = fmt::format("it nests over {} deep", kDeepest);
    return complaint.empty();
  }

  bool close() {
    Container last = std::move(open_.back());
    open_.pop_back();
    last.fields.shrink_to_fit();
    last.items.shrink_to_fit();
    return last.is_record ? add(std::move(last.fields)) : add(std::move(last.items));
  }

  bool add(Value value) {
    if (open_.empty()) {
      root_ = std::move(value);
    } else if (open_.back().is_record) {
      open_.back().fields.emplace_back(std::move(open_.back().key), std::move(value));
    } else if (open_.size() != 2 || !take_ || !take_(open_.front().key, value)) {
      open_.back().items.push_back(std::move(value));
    }
    return true;
  }

  ItemTaker take_;
  std::vector<Container> open_;
  Value root_;
};

ParsedJson parse_json_text(std::string_view text, const std::string& origin, int first_line,
                           const ItemTaker& take) {
  if (text.empty()) throw InputError(origin + ": it is empty");
  Builder builder(take);
  const bool is_whole = nlohmann::json::sax_parse(text, &builder);
  if (is_whole || builder.error_position > text.size()) {
    return {.value = builder.complete_part(), .was_cut_off = !is_whole};
  }
  const auto line_breaks = std::ranges::count(
      text.substr(0, std::max<std::size_t>(builder.error_position, 1) - 1), '\n');
  throw InputError(fmt::format("{}:{}: not valid JSON: {}", origin, first_line + line_breaks,
                               builder.complaint));
}

}  // namespace

std::string to_json(const Value& value) {
  return value.visit(ToJson{}).dump(-1, ' ', false, Json::error_handler_t::replace);
}

ParsedJson read_run_json(std::string text, const std::string& origin, const ItemTaker& take) {
  // A crash can leave zeros where the rest of a file was to be.
  text.erase(text.find_last_not_of(std::string_view("\0 \n", 3)) + 1);
  return parse_json_text(made_strict(std::move(text)), origin, 1, take);
}

ParsedJson read_json(std::string_view text, const std::string& origin, int first_line) {
  return parse_json_text(text, origin, first_line, {});
}

}  // namespace layer_bench
