#include "results/short_names.h"

#include <algorithm>
#include <set>

#include "support/text.h"

namespace layer_bench {
namespace {

constexpr std::string_view kDots = "..";

bool all_fit(const std::vector<std::string>& names, std::size_t width) {
  return std::ranges::all_of(names, [&](const std::string& name) { return name.size() <= width; });
}

// From the last field to the first, since the settings matter less than the layer.
void drop_shared_fields(std::vector<std::string>& names, std::size_t width) {
  std::vector<std::vector<std::string>> fields;
  for (const std::string& name : names) {
    if (!name.empty()) fields.push_back(parts_of(name, '/'));
  }
  if (std::set(fields.begin(), fields.end()).size() < 2) return;
  std::size_t place =
      std::ranges::min(fields, {}, [](const auto& each) { return each.size(); }).size();
  while (place-- > 0 && !all_fit(names, width)) {
    const std::string shared = fields.front()[place];
    if (std::ranges::any_of(fields, [&](const auto& each) { return each[place] != shared; })) {
      continue;
    }
    for (auto own = fields.begin(); std::string& name : names) {
      if (name.empty()) continue;
      (*own)[place] = kDots;
      std::vector<std::string> kept = *own++;
      const auto repeats = std::ranges::unique(
          kept, [](const auto& a, const auto& b) { return a == kDots && b == kDots; });
      kept.erase(repeats.begin(), repeats.end());
      name = join(kept, "/");
    }
  }
}

std::string without_middle(const std::string& name, std::size_t width, std::size_t head) {
  if (name.size() <= width) return name;
  const auto is_inside_a_character = [&](std::size_t place) {
    return (static_cast<unsigned char>(name[place]) & 0xC0U) == 0x80U;
  };
  std::size_t tail = name.size() - (width - head - kDots.size());
  while (head > 0 && is_inside_a_character(head)) --head;
  while (is_inside_a_character(tail)) ++tail;
  return name.substr(0, head).append(kDots).append(name, tail);
}

}  // namespace

std::vector<std::string> short_names(std::vector<std::string> names, std::size_t width) {
  if (!all_fit(names, width)) drop_shared_fields(names, width);
  if (all_fit(names, width)) return names;
  const std::set<std::string> distinct(names.begin(), names.end());
  const std::size_t room = width - kDots.size();
  std::pair<std::size_t, std::size_t> best{0, room / 2};  // how many stay apart, and the head
  for (std::size_t step = 0; step < room && best.first < distinct.size(); ++step) {
    const std::size_t head = step % 2 == 0 ? (room + step) / 2 : (room - step) / 2;
    std::set<std::string> apart;
    for (const std::string& name : distinct) apart.insert(without_middle(name, width, head));
    if (apart.size() > best.first) best = {apart.size(), head};
  }
  for (std::string& name : names) name = without_middle(name, width, best.second);
  return names;
}

}  // namespace layer_bench
