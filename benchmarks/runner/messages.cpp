#include "benchmarks/runner/messages.h"

namespace layer_bench {
namespace {

double number_from(const Value& number) { return number.as_number().value_or(0); }

}  // namespace

Value as_message(const Manifest& offer) {
  Record units;
  for (const auto& [name, unit] : offer.header.counters) units.emplace_back(name, unit);
  List cases;
  for (const auto& [name, work, layer] : offer.cases) {
    cases.emplace_back(Record{{"name", name}, {"work", work}, {"layer", layer}});
  }
  List batches;
  for (const auto& [places, effort] : offer.batches) {
    batches.emplace_back(Record{{"cases", places}, {"effort", effort}});
  }
  return Record{{"context", offer.header.context},
                {"units", units},
                {"layer_fields", offer.header.layer_fields},
                {"longest_name", offer.header.longest_name},
                {"banner", offer.banner},
                {"cases", cases},
                {"batches", batches},
                {"views", offer.views},
                {"inputs", offer.inputs}};
}

Manifest offer_from(const Value& message) {
  Manifest offer{
      .header = {.context = message["context"].fields(),
                 .layer_fields = texts_of(message["layer_fields"]),
                 .longest_name = static_cast<std::size_t>(number_from(message["longest_name"]))},
      .banner = message["banner"].text(),
      .inputs = texts_of(message["inputs"])};
  for (const auto& [name, unit] : message["units"].fields()) {
    offer.header.counters.push_back({name, unit.text()});
  }
  for (const Value& each : message["cases"].items()) {
    offer.cases.push_back({each["name"].text(), each["work"].text(), each["layer"].fields()});
  }
  for (const Value& batch : message["batches"].items()) {
    offer.batches.push_back(
        {places_from(batch["cases"]), static_cast<std::int64_t>(number_from(batch["effort"]))});
  }
  for (const Value& view : message["views"].items()) offer.views.push_back(view.fields());
  return offer;
}

Value as_message(const RowsRequest& request) {
  return Record{{"cases", request.cases},
                {"revisits", request.revisits},
                {"counters", request.wants_counters},
                {"brief", request.is_brief},
                {"launches", request.launches},
                {"digest", request.digest},
                {"faulty_engines", request.faulty_engines}};
}

RowsRequest rows_request_from(const Value& message) {
  return {.cases = texts_of(message["cases"]),
          .revisits = message["revisits"] == true,
          .wants_counters = message["counters"] == true,
          .is_brief = message["brief"] != false,
          .launches = static_cast<std::int64_t>(number_from(message["launches"])),
          .digest = message["digest"].text(),
          .faulty_engines = message["faulty_engines"].fields()};
}

// The counters' sources and samples travel in `layer`.
Value as_message(const Measurement& result) {
  Record counters;
  for (const auto& [name, reading] : result.counters) counters.emplace_back(name, reading.value);
  return Record{{"outcome", name_of(result.outcome)},
                {"message", result.message},
                {"faulty_engines", result.faulty_engines.empty() ? Value() : result.faulty_engines},
                {"launches", result.launches},
                {"seconds", result.seconds},
                {"host_seconds", result.host_seconds},
                {"counters", counters},
                {"layer", result.layer}};
}

Measurement result_from(const Value& message) {
  Measurement result{.outcome = parse_enum<Outcome>(message["outcome"].text()),
                     .message = message["message"].text(),
                     .faulty_engines = message["faulty_engines"].fields(),
                     .launches = static_cast<std::int64_t>(number_from(message["launches"])),
                     .seconds = number_from(message["seconds"]),
                     .host_seconds = number_from(message["host_seconds"]),
                     .warnings = texts_of(message["layer"]["warnings"]),
                     .layer = message["layer"].fields()};
  for (const auto& [name, value] : message["counters"].fields()) {
    result.counters[name].value = number_from(value);
  }
  return result;
}

Value as_message(const TimeSlice& slice) {
  return Record{
      {"outcome", name_of(slice.outcome)}, {"message", slice.message}, {"seconds", slice.seconds}};
}

TimeSlice slice_from(const Value& message) {
  return {.outcome = parse_enum<Outcome>(message["outcome"].text()),
          .message = message["message"].text(),
          .seconds = number_from(message["seconds"])};
}

Value as_message(const Identity& identity) {
  return Record{{"files", identity.files},
                {"variables", identity.variables},
                {"arguments", identity.arguments}};
}

Identity identity_from(const Value& message) {
  return {.files = message["files"].fields(),
          .variables = message["variables"].fields(),
          .arguments = texts_of(message["arguments"])};
}

std::vector<std::size_t> places_from(const Value& list) {
  std::vector<std::size_t> places;
  for (const Value& item : list.items()) {
    places.push_back(static_cast<std::size_t>(number_from(item)));
  }
  return places;
}

}  // namespace layer_bench
