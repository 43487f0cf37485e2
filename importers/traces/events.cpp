#include "importers/traces/events.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <istream>

#include "support/errors.h"
#include "support/text.h"
#include "support/text_file.h"

namespace layer_bench::traces {
namespace {

using Json = nlohmann::json;

const Json& field(const Json& object, const char* key) {
  static const Json absent;
  const auto found = object.find(key);
  return found == object.end() ? absent : *found;
}

std::string text_of(const Json& value) { return value.is_string() ? value.get<std::string>() : ""; }

// From microseconds. Those since 1970 need more digits than a double has.
std::int64_t nanoseconds_of(const Json& time) {
  constexpr long double kLatest = 4e18;
  if (!time.is_number()) return 0;
  return std::llround(std::clamp<long double>(1000 * time.get<long double>(), 0, kLatest));
}

std::string arguments_of(const Json& event) {
  const Json& all = field(event, "args");
  // The first has another name in traces of 2020.
  const Json& dims =
      all.contains("Input dims") ? field(all, "Input dims") : field(all, "Input Dims");
  return Json{{"dims", dims},
              {"types", field(all, "Input type")},
              {"strides", field(all, "Input Strides")},
              {"values", field(all, "Concrete Inputs")}}
      .dump();
}

void add_event(const Json& event, Events& events) {
  if (field(event, "ph") != "X") return;
  const std::string category = lower_case(text_of(field(event, "cat")));
  const auto span = [&] {
    const std::int64_t start = nanoseconds_of(field(event, "ts"));
    // A thread's number may come as text in one event and as a number in the next.
    const std::string thread = replace_all(
        field(event, "pid").dump() + field(event, "tid").dump().insert(0, " "), "\"", "");
    return Span{events.texts.id_of(thread), start, start + nanoseconds_of(field(event, "dur"))};
  };
  const auto name = [&] { return events.texts.id_of(text_of(field(event, "name"))); };
  const Json& link = field(field(event, "args"), "correlation");
  const std::int64_t correlation = link.is_number_integer() ? link.get<std::int64_t>() : -1;
  if (category == "cpu_op" || category == "operator" || field(event, "pid") == "CPU functions") {
    events.operators.push_back({span(), name(), events.texts.id_of(arguments_of(event))});
  } else if (category.ends_with("runtime") || category.ends_with("_driver")) {
    if (correlation >= 0) events.launches.emplace(correlation, span());
  } else if (category == "kernel" || category.ends_with("memcpy") || category.ends_with("memset")) {
    events.on_device.push_back(
        {name(), category == "kernel", correlation, nanoseconds_of(field(event, "dur"))});
  }
}

}  // namespace

std::uint32_t Texts::id_of(const std::string& text) {
  const auto [entry, is_new] = ids_.try_emplace(text, texts_.size());
  if (is_new) texts_.push_back(&entry->first);
  return entry->second;
}

Events read_events(const std::string& path) {
  Events events;
  std::string section;  // the key of the top level that is being read
  int item_depth = 2;
  const auto take = [&](int depth, Json::parse_event_t what, const Json& parsed) {
    using enum Json::parse_event_t;
    if (depth == 0 && what == array_start) item_depth = 1;
    if (depth == 1 && what == key) section = text_of(parsed);
    if (depth != item_depth || what != object_end) return true;
    if (section == "traceEvents" || item_depth == 1) add_event(parsed, events);
    if (section.ends_with("Properties") && events.gpu.empty()) {
      events.gpu = text_of(field(parsed, "name"));
    }
    return false;
  };
  TextStream bytes(path);
  std::istream stream(&bytes);
  try {
    std::ignore = Json::parse(stream, take);
  } catch (const Json::exception& error) {
    events.was_cut_off = stream.eof() && !events.operators.empty();
    const std::string_view cause = error.what();
    if (!events.was_cut_off) {
      const std::size_t start = cause.find(' ') + 1;
      throw InputError(fmt::format(
          "{}: the trace is not valid JSON ({}). PyTorch can write such a file under "
          "with_stack=True; profile again without that",
          path,
          shortened(std::string(cause.substr(start, cause.find("; last read") - start)), 200)));
    }
  }
  if (events.operators.empty()) {
    throw InputError(
        path +
        ": the trace has no operators; profile with ProfilerActivity.CPU among the activities");
  }
  return events;
}

}  // namespace layer_bench::traces
