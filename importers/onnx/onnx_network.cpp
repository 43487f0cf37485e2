#include "importers/onnx/onnx_network.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "importers/networks/generalize.h"
#include "importers/onnx/converter.h"
#include "importers/onnx/library.h"
#include "importers/onnx/misfits.h"
#include "importers/onnx/network_writer.h"

namespace layer_bench::onnx {

OnnxNetwork::OnnxNetwork(const std::string& path, const std::vector<std::string>& input_shapes)
    : model_(library().read_model(path, kMostValuesForShapes)), sizes_(model_, input_shapes) {}

Program OnnxNetwork::program_at(const Record& point, Context context) const {
  const auto declared_shape = [&](const Declaration& tensor) {
    return sizes_.shape_at(tensor, point);
  };
  const Flows inputs = sizes_.inputs_at(point);
  const Flows fixed = sizes_.inputs_as_exported(point);
  Program as_exported;
  if (!std::ranges::equal(inputs, fixed, {}, &Flow::shape, &Flow::shape)) {
    as_exported = convert({.model = model_, .given = context.given}, fixed, declared_shape);
    context.as_exported = &as_exported;
    if (sizes_.exported_batch() > 0) {
      context.batch = {sizes_.exported_batch(),
                       std::llround(value_of(point, "batch").as_number().value_or(1))};
    }
  }
  return convert(context, inputs, declared_shape);
}

std::optional<Misfit> OnnxNetwork::misfit_at(const Record& point,
                                             const NetworkSettings& settings) const {
  try {
    return program_at(point, {.model = model_, .given = settings.params, .stops_at_misfit = true})
        .misfit;
  } catch (const InputError&) {
    return Misfit();
  }
}

OnnxNetwork::Solution OnnxNetwork::solved(const NetworkSettings& settings) const {
  const Record usual = sizes_.point(settings.batch, settings.params);
  Program program = program_at(usual, {.model = model_, .given = settings.params});
  if (!program.misfit) return {usual, std::move(program)};
  const Record point = solve_sizes(usual, sizes_.free_sizes(settings.params), *program.misfit,
                                   [&](const Record& other) { return misfit_at(other, settings); });
  if (point != usual) program = program_at(point, {.model = model_, .given = settings.params});
  return {point, std::move(program)};
}

StoredValues OnnxNetwork::values_at(const NetworkSettings& settings) const {
  constexpr std::int64_t kMostHeld = 1 << 14;  // larger weights are read when their layer is bound
  constexpr std::int64_t kMostWorkedOut = 200'000'000;
  const Model whole = library().read_model(model_.path, kMostHeld);
  const Record point = solved(settings).point;
  return values_of(whole,
                   program_at(point, {.model = whole,
                                      .most_values = kMostWorkedOut,
                                      .has_flags_for_integers = true,
                                      .given = settings.params}),
                   sizes_.inputs_at(point));
}

// A size that had to change is the model's own, unless a guessed shape may have changed it. An
// image's channels may be right from the start.
bool OnnxNetwork::needs_size(const std::string& name, const NetworkSettings& settings,
                             const Solution& solution) const {
  const Program& program = solution.program;
  const Value& size = value_of(solution.point, name);
  if (size == kUsualChannels && !program.misfit) {
    Record wider = solution.point;
    set_field(wider, name, kUsualChannels + 1);
    return misfit_at(wider, settings).has_value();
  }
  const bool has_guesses = std::ranges::any_of(program.assumed, [&](const auto& each) {
    return find_field(program.choices, each.first) == nullptr;
  });
  return !has_guesses && size != value_of(sizes_.point(settings.batch, settings.params), name);
}

void OnnxNetwork::add_notes(const NetworkSettings& settings, const Solution& solution,
                            ImportedNetwork& network) const {
  std::vector<std::string>& notes = network.notes;
  std::ranges::copy(model_.notes, std::back_inserter(notes));
  std::ranges::copy(solution.program.notes, std::back_inserter(notes));
  const Record params = value_of(network.header, "params").fields();
  const auto remedy_for = [&](const std::string& name) {
    return fmt::format("; {}--set {}=N changes it",
                       find_field(params, name) == nullptr ? "importing with " : "", name);
  };
  Record assumed;
  for (const std::string& name : sizes_.free_sizes(settings.params)) {
    const Value& size = value_of(solution.point, name);
    if (needs_size(name, settings, solution)) {
      notes.push_back(fmt::format("the size {} is {}, which the model needs", name, size.text()));
      continue;
    }
    assumed.emplace_back(name, size);
    notes.push_back(
        fmt::format("the size {} is taken to be {}{}", name, size.text(), remedy_for(name)));
  }
  for (const auto& [name, value] : solution.program.assumed) {
    const bool is_choice = find_field(solution.program.choices, name) != nullptr;
    notes.push_back(fmt::format("only a run would tell {}, so it is taken to be {}{}", name,
                                value.text(), is_choice ? remedy_for(name) : ""));
  }
  if (solution.program.folded_macs > 0) {
    notes.push_back(fmt::format(
        "{} MACs are in products of constants, which a runtime works out once, and are in no layer",
        solution.program.folded_macs));
  }
  append(assumed, value_of(network.header, "assumed").fields());
  set_field(network.header, "assumed", assumed);
  std::ranges::copy(sizes_.notes(settings.batch), std::back_inserter(notes));
}

ImportedNetwork OnnxNetwork::exactly_at(const NetworkSettings& settings) const {
  const Solution solution = solved(settings);
  const Flows flows = sizes_.inputs_at(solution.point);
  ImportedNetwork network = network_of(model_, solution.program, flows);
  Record inputs = value_of(network.header, "inputs").fields();
  auto next = inputs.begin();
  for (const Flow& input : flows) {
    if (!input.is_constant) (next++)->second = sizes_.written_shape(input.name, settings.params);
  }
  set_field(network.header, "inputs", inputs);
  Record defaults = sizes_.point({}, {});
  for (const auto& [name, size] : solution.point) {
    if (name != "batch" && find_field(settings.params, name) == nullptr) {
      set_field(defaults, name, size);
    }
  }
  append(defaults, solution.program.choices);
  network.declare(defaults);
  add_notes(settings, solution, network);
  return network;
}

ImportedNetwork OnnxNetwork::generally_at(const NetworkSettings& settings) const {
  const Solution solution = solved(settings);
  ImportedNetwork network = generalize(solution.point, [&](const Record& point) {
    return network_of(model_, program_at(point, {.model = model_, .given = settings.params}),
                      sizes_.inputs_at(point));
  });
  add_notes(settings, solution, network);
  network.sizes = sizes_.names();
  std::ranges::copy(field_names(solution.program.choices), std::back_inserter(network.sizes));
  return network;
}

}  // namespace layer_bench::onnx
