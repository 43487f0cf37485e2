#include "support/json.h"

#include <nlohmann/json.hpp>

#include <cmath>

namespace layer_bench {
namespace {

using Json = nlohmann::ordered_json;

struct ToJson {
  Json operator()(std::monostate /*unknown*/) const { return nullptr; }
  Json operator()(double number) const { return std::isfinite(number) ? Json(number) : Json(); }
  Json operator()(const auto& scalar) const { return scalar; }
  Json operator()(const List& list) const {
    Json array = Json::array();
    for (const Value& item : list) array.push_back(std::visit(*this, item.data()));
    return array;
  }
  Json operator()(const Record& record) const {
    Json object = Json::object();
    for (const auto& [name, value] : record) {
      Json field = std::visit(*this, value.data());
      if (!field.is_null()) object[name] = std::move(field);
    }
    return object;
  }
};

}  // namespace

std::string to_json(const Value& value) {
  return std::visit(ToJson{}, value.data()).dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace layer_bench
