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

bool is_compilation(const std::string& name) {
  // A CUDA graph's warm-up is timed in the same way, but is a real step.
  if (name.ends_with("(dynamo_timed)")) return name.find("run_eager") == std::string::npos;
  return name == "dynamo" || name == "entire_frame_compile" || name == "entire_backward_compile" ||
         name == "inductor_compile";
}

class EventSorter {
 public:
  void add(const Json& event) {
    if (field(event, "ph") != "X") return;
    const std::string category = lower_case(text_of(field(event, "cat")));
    const std::string name = text_of(field(event, "name"));
    const Json& link = field(field(event, "args"), "correlation");
    const std::int64_t correlation = link.is_number_integer() ? link.get<std::int64_t>() : -1;
    constexpr std::string_view kModule = "nn.Module: ";
    if (category == "cpu_op" || category == "operator" || category == "user_annotation" ||
        field(event, "pid") == "CPU functions") {
      add_host_event(event, name, category == "user_annotation");
    } else if (category == "python_function" && name.starts_with(kModule)) {
      events.scopes.push_back({span_of(event), id_of(name.substr(kModule.size())), true});
    } else if (category.ends_with("runtime") || category.ends_with("_driver")) {
      add_launch(span_of(event), name, correlation);
    } else if (category == "kernel" || category.ends_with("memcpy") ||
               category.ends_with("memset")) {
      events.on_device.push_back(
          {id_of(name), category == "kernel", correlation, nanoseconds_of(field(event, "dur"))});
    }
  }

  // A capture lasts from a call that begins one to the next that ends one.
  void add_captures() {
    std::ranges::sort(capture_ends_, {}, &Span::start);
    for (Span capture : capture_starts_) {
      const auto end = std::ranges::lower_bound(capture_ends_, capture.start, {}, &Span::start);
      if (end == capture_ends_.end()) continue;
      capture.end = end->end;
      events.operators.push_back({capture, id_of(kDryRun), id_of("{}")});
    }
  }

  Events events;

 private:
  std::uint32_t id_of(const std::string& text) { return events.texts.id_of(text); }

  Span span_of(const Json& event) {
    const std::int64_t start = nanoseconds_of(field(event, "ts"));
    // A thread's number may come as text in one event and as a number in the next.
    const std::string thread = replace_all(
        field(event, "pid").dump() + field(event, "tid").dump().insert(0, " "), "\"", "");
    return {id_of(thread), start, start + nanoseconds_of(field(event, "dur"))};
  }

  // Older traces have no category for labels.
  void add_host_event(const Json& event, const std::string& name, bool is_label) {
    if (name.starts_with("ProfilerStep#")) {
      events.steps.push_back(span_of(event));
    } else if (name == "layer_bench: shapes only") {
      events.is_for_shapes = true;
    } else if (is_compilation(name)) {
      events.operators.push_back({span_of(event), id_of(kDryRun), id_of("{}")});
    } else if (is_label || name.starts_with("Optimizer.")) {
      events.scopes.push_back({span_of(event), id_of(name)});
    } else {
      const Json& number = field(field(event, "args"), "Sequence number");
      events.operators.push_back({span_of(event), id_of(name), id_of(arguments_of(event)),
                                  number.is_number_integer() ? number.get<std::int64_t>() : -1});
    }
  }

  void add_launch(const Span& span, const std::string& name, std::int64_t correlation) {
    const auto mentions = [&](const char* part) { return name.find(part) != std::string::npos; };
    if (mentions("StreamBeginCapture")) capture_starts_.push_back(span);
    if (mentions("StreamEndCapture")) capture_ends_.push_back(span);
    if (correlation >= 0) {
      events.launches.emplace(correlation, LaunchEvent{span, mentions("GraphLaunch")});
    }
  }

  std::vector<Span> capture_starts_;
  std::vector<Span> capture_ends_;
};

}  // namespace

std::uint32_t Texts::id_of(const std::string& text) {
  const auto [entry, is_new] = ids_.try_emplace(text, texts_.size());
  if (is_new) texts_.push_back(&entry->first);
  return entry->second;
}

Events read_events(const std::string& path) {
  EventSorter sorter;
  Events& events = sorter.events;
  std::string section;  // the key of the top level that is being read
  int item_depth = 2;
  const auto take = [&](int depth, Json::parse_event_t what, const Json& parsed) {
    using enum Json::parse_event_t;
    if (depth == 0 && what == array_start) item_depth = 1;
    if (depth == 1 && what == key) section = text_of(parsed);
    if (depth != item_depth || what != object_end) return true;
    if (section == "traceEvents" || item_depth == 1) sorter.add(parsed);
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
  sorter.add_captures();
  return std::move(events);
}

}  // namespace layer_bench::traces
