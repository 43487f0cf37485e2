#pragma once

#include <string>

#include "support/value.h"

namespace layer_bench {

// An unknown value removes the field.
inline void set_field(Record& record, const std::string& name, const Value& value) {
  std::erase_if(record, [&](const auto& field) { return field.first == name; });
  if (!value.is_unknown()) record.emplace_back(name, value);
}

// Lets `change` edit each record of the list in that field, if there is one.
void change_each(Record& record, const std::string& name, const auto& change) {
  for (auto& [field, list] : record) {
    if (field != name) continue;
    List changed;
    for (const Value& item : list.items()) {
      Record fields = item.fields();
      change(fields);
      changed.emplace_back(std::move(fields));
    }
    list = std::move(changed);
  }
}

}  // namespace layer_bench
