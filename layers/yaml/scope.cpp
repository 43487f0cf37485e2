#include "layers/yaml/scope.h"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>

#include "layers/yaml/limits.h"
#include "support/text.h"
#include "support/text_file.h"

namespace layer_bench::yaml {
namespace {

// `*` stands for any part of one step of a dotted name, and never for a dot.
bool matches(std::string pattern, std::string name) {
  std::ranges::replace(pattern, '.', '/');
  std::ranges::replace(name, '.', '/');
  return fnmatch(pattern.c_str(), name.c_str(), FNM_PATHNAME) == 0;
}

}  // namespace

void check_name(const std::string& name) {
  const auto is_reserved = [](unsigned char c) { return c < ' ' || c == '*'; };
  if (name.empty() || std::ranges::any_of(name, is_reserved)) {
    throw InputError("a name cannot be empty, or hold '*' or a control character");
  }
  if (name.find(kUnreadable) != std::string::npos) {
    throw InputError("the name '" + name +
                     "' has letters that are not UTF-8; save the file as UTF-8");
  }
}

void Globals::count_letters(const std::string& names) {
  letters += names.size();
  if (letters <= kMaxTextBytes) return;
  throw InputError(fmt::format("the network's names come to over {} MiB", kMaxTextBytes >> 20U));
}

void Scope::set_variable(const std::string& name, Value value) {
  budget_.spend(value);
  variables_.emplace_back(name, std::move(value));
}

void Scope::set_input(const std::string& name, const Tensor& tensor) {
  if (!inputs_.emplace(name, tensor).second) throw InputError("duplicate input '" + name + "'");
  set_variable(name, tensor.spec.shape);
}

std::string Scope::claim(const std::string& name, const std::string& place) {
  check_name(name);
  if (inputs_.contains(name)) {
    throw InputError(fmt::format("duplicate name '{}': the block has an input of that name", name));
  }
  // Rows write a name's slashes as dots, so the two must not be all that tells layers apart.
  std::string full_name = prefix_ + name;
  globals_->count_letters(full_name);
  if (std::ssize(globals_->definitions) >= kMaxTensors) {
    throw InputError(fmt::format("the network has over {} tensors", kMaxTensors));
  }
  std::string as_in_rows = full_name;
  std::ranges::replace(as_in_rows, '/', '.');
  for (const std::string& spelling : std::set{full_name, as_in_rows}) {
    const auto [earlier, is_new] = globals_->definitions.try_emplace(
        spelling, Globals::Definition{.place = place, .order = globals_->definitions.size()});
    if (!is_new) {
      throw InputError(
          fmt::format("duplicate name '{}', first at {}", spelling, earlier->second.place));
    }
  }
  return full_name;
}

void Scope::define(const std::string& full_name, const Tensor& tensor) {
  globals_->definitions.at(full_name).tensor = tensor;
}

std::string Scope::unused_name(const std::string& stem) {
  while (true) {
    std::string name = stem + std::to_string(next_number_[stem]++);
    if (!globals_->definitions.contains(prefix_ + name)) return name;
  }
}

const Tensor* Scope::find_tensor(const std::string& name) const {
  if (inputs_.contains(name)) return &inputs_.at(name);
  if (const auto found = globals_->definitions.find(prefix_ + name);
      found != globals_->definitions.end()) {
    if (const std::optional<Tensor>& tensor = found->second.tensor) return &*tensor;
  }
  return globals_->inputs.contains(name) ? &globals_->inputs.at(name) : nullptr;
}

std::vector<std::string> Scope::tensor_names() const {
  std::vector<std::string> names;
  for (const auto& [name, tensor] : inputs_) names.push_back(name);
  for (const auto& [name, definition] : globals_->definitions) {
    if (definition.tensor && name.starts_with(prefix_)) {
      names.push_back(name.substr(prefix_.size()));
    }
  }
  return names;
}

std::vector<Tensor> Scope::tensors(const std::string& pattern) const {
  const std::size_t star = pattern.find('*');
  if (star == std::string::npos) {
    if (const Tensor* tensor = find_tensor(pattern)) return {*tensor};
    if (globals_->switched_off.contains(prefix_ + pattern)) {
      throw InputError(fmt::format("'{}' is switched off by its 'if' or 'unless'", pattern));
    }
    throw InputError(unknown_word("earlier layer or input", pattern, tensor_names()));
  }
  const std::string start = prefix_ + pattern.substr(0, star);
  std::map<std::size_t, Tensor> by_order;
  for (auto entry = globals_->definitions.lower_bound(start);
       entry != globals_->definitions.end() && entry->first.starts_with(start); ++entry) {
    const auto& [name, definition] = *entry;
    if (definition.tensor && matches(pattern, name.substr(prefix_.size()))) {
      by_order.emplace(definition.order, *definition.tensor);
    }
  }
  if (by_order.empty()) throw InputError(fmt::format("no earlier layer matches '{}'", pattern));
  std::vector<Tensor> found;
  for (const auto& [order, tensor] : by_order) found.push_back(tensor);
  return found;
}

Value Scope::variable(const std::string& name, const Record& loop) const {
  for (const Record* local : {&loop, &variables_}) {
    if (const Value* value = find_field(*local, name)) return *value;
  }
  if (const Value* value = find_field(globals_->params, name)) {
    globals_->used_params.insert(name);
    if (name == "batch") ++globals_->batch_reads;
    return *value;
  }
  if (const Tensor* tensor = find_tensor(name)) return tensor->spec.shape;
  if (name.find('.') != std::string::npos) return {};
  Record known = loop;
  append(known, variables_);
  append(known, globals_->params);
  throw InputError(unknown_word("parameter", name, field_names(known)));
}

Lookup Scope::lookup(const Record& loop) const {
  return [this, &loop](const std::string& name) { return variable(name, loop); };
}

}  // namespace layer_bench::yaml
