#include "importers/onnx/translation.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <numeric>

#include "importers/onnx/library.h"
#include "layers/dtype.h"
#include "layers/ops/op_table.h"
#include "support/errors.h"

namespace layer_bench::onnx {
namespace {

// The condition of a `where` is held in the type of its values.
const Flow& principal_of(const Step& step) { return step.inputs.at(step.kind == "where" ? 1 : 0); }

std::shared_ptr<const Op> make_op(const Step& step, DType dtype) {
  std::vector<Operand> data;
  for (const Flow& input : step.inputs) {
    if (input.elements() == 0 || input.sizes().size() > kMaxRank) {
      throw Unsupported("there is no op for a tensor of " + shape_text(input.sizes()));
    }
    data.push_back({{input.own_shape(), dtype}});
  }
  auto op = find_op_kind(step.kind).make(data, Attributes(step.attributes));
  op->cost();  // finds an overflow
  for (std::size_t i = 0; i < step.parameters.size(); ++i) {
    const Shape& wanted = op->inputs().at(data.size() + i).shape;
    if (step.parameters[i].elements() == product(wanted)) continue;
    throw InputError(fmt::format("an input of {} needs weights of {}, but the model's are {}",
                                 shape_text(op->input().shape), shape_text(wanted),
                                 shape_text(step.parameters[i].sizes())));
  }
  return op;
}

// Null unless it can run in the 8 bits that its data and weights are held in.
std::shared_ptr<const Op> make_quantized_op(const Step& step) {
  const std::optional<DType> dtype = step.inputs.front().quantized;
  const auto is_alike = [&](const Flow& flow) { return flow.quantized == dtype; };
  const bool has_float_weights = !step.parameters.empty() && !is_alike(step.parameters.front());
  if (!dtype || has_float_weights || !std::ranges::all_of(step.inputs, is_alike)) return nullptr;
  const std::shared_ptr<const Op> op = make_op(step, *dtype);
  return op->has_8_bit_form() ? op : nullptr;
}

// Any op but a dense layer would read the weights at their full width.
void refuse_packed_weights(const Step& step) {
  if (step.parameters.empty() || step.parameters[0].packed_bytes == 0) return;
  const Cost cost = step.op->cost();
  const std::int64_t full_width = step.op->inputs()[step.inputs.size()].bytes();
  throw KnownCost("there is no kernel for weights of 4 bits",
                  {{"macs", cost.macs},
                   {"flops", cost.flops},
                   {"bytes", cost.bytes() - full_width + step.parameters[0].packed_bytes},
                   {"params", cost.params}});
}

// By the op's own reference, so that shape arithmetic needs no second set of ops. None if that
// would take too long.
std::optional<std::vector<double>> folded_values(const Step& step, std::size_t output) {
  const KnownValues inputs{&step.inputs, &step.parameters};
  if (const std::string fault = index_fault(*step.op, inputs); !fault.empty()) {
    throw InputError(fault);
  }
  const auto& [shape, dtype] = step.op->outputs()[output];
  const bool is_whole = dynamic_cast<const WholeOp*>(step.op.get()) != nullptr;
  std::vector<std::int64_t> offsets(is_whole ? product(shape) : 0);
  std::iota(offsets.begin(), offsets.end(), 0);
  ExpectedElements together;
  if (is_whole) together = step.op->references(inputs, output, offsets);
  if (together.size() < offsets.size()) return std::nullopt;
  std::vector<double> values(product(shape));
  for (std::int64_t offset = 0; offset < std::ssize(values); ++offset) {
    const double exact = is_whole
                             ? together[offset].value
                             : step.op->reference(inputs, output, index_at(offset, shape)).value;
    if (!fits(dtype, exact) && is_integer(dtype)) throw InputError("a constant is out of range");
    values[offset] = round_to(dtype, exact);
  }
  return values;
}

// Most of a model's weights pass through a transpose, which the reference is too slow for.
std::function<double(std::int64_t)> folded_on_loading(Step step, std::size_t output) {
  if (step.kind == "transpose" && value_of(step.attributes, "axes") == Value(Shape{1, 0})) {
    const Shape& shape = step.op->output().shape;
    return
        [input = step.inputs[0].load(), rows = shape[0], columns = shape[1]](std::int64_t offset) {
          return input((offset % columns * rows) + (offset / columns));
        };
  }
  for (Flows* flows : {&step.inputs, &step.parameters}) {
    for (Flow& flow : *flows) {
      if (flow.values) continue;
      const auto value_at = flow.load();
      std::vector<double>& values = flow.values.emplace(flow.elements());
      for (std::int64_t offset = 0; double& value : values) value = value_at(offset++);
    }
  }
  const auto values = std::make_shared<std::vector<double>>(
      folded_values(step, output).value_or(std::vector<double>()));
  return [values](std::int64_t offset) { return values->at(offset); };
}

}  // namespace

KnownValues::KnownValues(std::initializer_list<const Flows*> lists) {
  for (const Flows* flows : lists) {
    for (const Flow& flow : *flows) all_.push_back(flow.values ? &*flow.values : nullptr);
  }
}

bool KnownValues::are_known() const { return std::ranges::count(all_, nullptr) == 0; }

double KnownValues::at(std::size_t input, std::int64_t offset) const {
  if (input >= all_.size() || offset < 0 || offset >= std::ssize(*all_[input])) {
    throw InputError("an index lies outside its tensor");
  }
  return (*all_[input])[offset];
}

std::string as_parameter(std::string symbol) {
  std::ranges::replace_if(symbol, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  return symbol.empty() || std::isdigit(static_cast<unsigned char>(symbol[0])) != 0
             ? "size_" + symbol
             : symbol;
}

double as_written(double number) {
  const auto narrow = static_cast<float>(number);
  const bool is_whole = number == std::floor(number);
  return narrow == number && !is_whole ? std::strtod(fmt::format("{}", narrow).c_str(), nullptr)
                                       : number;
}

Translation::Translation(const Node& node, Context& context) : node_(node), context_(context) {
  std::vector<Tensor> named;
  for (const std::string& name : node.inputs) {
    const auto found = context.program.flows.find(name);
    if (!name.empty() && found == context.program.flows.end()) {
      throw InputError(fmt::format("it reads '{}', which nothing before it makes", name));
    }
    const Flow& input = inputs_.emplace_back(name.empty() ? Flow() : found->second);
    named.push_back({name, input.type, input.shape});
    if (input.values && std::ssize(*input.values) <= kMostValuesForShapes) {
      named.back().values = input.values;
    }
  }
  try {
    inferred_ = library().infer(context.model, node, named);
  } catch (const InputError& error) {
    inference_error_ = error.what();
  }
}

const Flow& Translation::input(std::size_t i) const {
  if (!has_input(i)) throw InputError(fmt::format("its input {} is missing", i));
  return inputs_[i];
}

std::int64_t Translation::integer(const char* key, std::int64_t fallback) const {
  const Shape given = integers(key);
  return given.empty() ? fallback : given.front();
}

double Translation::number(const char* key, double fallback) const {
  const std::vector<double> given = numbers(key);
  return given.empty() ? fallback : given.front();
}

std::string Translation::text(const char* key, const std::string& fallback) const {
  const Value* value = find_field(node_.attributes, key);
  return value == nullptr ? fallback : value->text();
}

std::vector<double> Translation::numbers(const char* key, std::optional<std::size_t> input) const {
  std::vector<double> found;
  if (const Value* value = find_field(node_.attributes, key)) {
    for (const Value& item : value->as<List>() != nullptr ? value->items() : List(1, *value)) {
      found.push_back(item.as_number().value_or(0));
    }
  } else if (input && has_input(*input)) {
    const Flow& flow = inputs_[*input];
    if (!flow.values) {
      throw Unsupported(
          fmt::format("its '{}' is known only at run time, or lies in a file that is absent", key));
    }
    found = *flow.values;
  }
  std::ranges::transform(found, found.begin(), as_written);
  return found;
}

Shape Translation::integers(const char* key, std::optional<std::size_t> input) const {
  Shape found;
  for (const double each : numbers(key, input)) {
    found.push_back(std::llround(within_exact(each)));
  }
  return found;
}

Tensor Translation::inferred(std::size_t output) const {
  return output < inferred_.size() ? inferred_[output] : Tensor();
}

Shape Translation::inferred_shape(std::size_t output) const {
  if (const std::optional<Shape> shape = inferred(output).shape) return *shape;
  input().sizes();
  if (!inference_error_.empty()) throw InputError(inference_error_);
  throw Unsupported(
      "the shape of its output is known only at run time, or follows from a file that is absent");
}

const Flow* Translation::as_exported(const std::string& name) const {
  if (context_.as_exported == nullptr) return nullptr;
  const auto& flows = context_.as_exported->flows;
  const auto found = flows.find(name);
  return found != flows.end() && found->second.shape ? &found->second : nullptr;
}

Flow Translation::add(const std::string& kind, const Flows& inputs, const Record& attributes,
                      const Flows& parameters) {
  return add_with_outputs(kind, inputs, attributes, parameters).front();
}

Flows Translation::add_with_outputs(const std::string& kind, Flows inputs, const Record& attributes,
                                    const Flows& parameters) {
  Step step{&node_, kind, attributes, std::move(inputs), parameters};
  step.op = make_quantized_op(step);
  if (step.op == nullptr) {
    for (Flow& each : step.inputs) each = dequantized(each);
    if (kind == "dense" && !parameters.empty() && !parameters[0].packing.empty()) {
      append(step.attributes, parameters[0].packing);
      step.parameters.clear();
    }
    step.op = make_op(step, principal_of(step).dtype());
  }
  Flows outputs = outputs_of(step);
  if (outputs.front().is_constant) {
    work_out(step, outputs);
    context_.program.folded_macs = checked_add(context_.program.folded_macs, step.op->cost().macs);
    return outputs;
  }
  refuse_packed_weights(step);
  step.is_row_major = step.op->output().shape.size() == 4 && !outputs.front().is_image &&
                      find_op_kind(kind).layout != OpLayout::kRowMajor;
  context_.program.steps.push_back(std::move(step));
  return outputs;
}

Flow Translation::add_fused(const std::string& kind, const Flows& inputs,
                            const Record& attributes) {
  const Flow result = add(kind, inputs, attributes);
  if (result.step) context_.program.steps[*result.step].is_fused = true;
  return result;
}

Flow Translation::transposed(const Flow& flow, const Shape& axes) {
  return add("transpose", {flow}, {{"axes", axes}});
}

Flows Translation::outputs_of(const Step& step) const {
  const Flow& principal = principal_of(step);
  Flow like{{.name = node_.outputs.at(0), .type = principal.type}};
  like.is_constant = std::ranges::all_of(step.inputs, &Flow::is_constant) &&
                     std::ranges::all_of(step.parameters, &Flow::is_constant);
  const bool repeats = step.kind == "gather" || step.kind == "expand";
  like.is_weight =
      like.is_constant && !repeats && std::ranges::any_of(step.inputs, &Flow::is_weight);
  const OpLayout layout = find_op_kind(step.kind).layout;
  like.is_image =
      layout == OpLayout::kImages ||
      (layout == OpLayout::kOfInput && std::ranges::any_of(step.inputs, &Flow::is_image));
  if (!like.is_constant) like.step = context_.program.steps.size();
  if (like.is_constant && step.inputs.size() == 1) {
    like.packed_bytes = principal.packed_bytes;
    like.packing = principal.packing;
  }
  Flows outputs;
  for (const TensorSpec& tensor : step.op->outputs()) {
    const bool keeps_type = tensor.dtype == step.op->dtype();
    like.type = keeps_type ? principal.type : type_for(tensor.dtype);
    like.quantized = principal.quantized == tensor.dtype ? principal.quantized : std::nullopt;
    like.shape = tensor.shape;
    like.output = outputs.size();
    outputs.push_back(like);
  }
  return outputs;
}

void Translation::work_out(const Step& step, Flows& outputs) const {
  if (outputs[0].elements() > context_.most_values) return;
  const bool are_held = KnownValues{&step.inputs, &step.parameters}.are_known();
  const auto can_be_read = [](const Flow& flow) { return flow.values || flow.load; };
  if (!std::ranges::all_of(step.inputs, can_be_read) ||
      !std::ranges::all_of(step.parameters, can_be_read)) {
    return;
  }
  for (Flow& flow : outputs) {
    if (are_held) {
      flow.values = folded_values(step, flow.output);
    } else if (dynamic_cast<const WholeOp*>(step.op.get()) == nullptr) {
      flow.load = [step, output = flow.output] { return folded_on_loading(step, output); };
    }
  }
}

Flow Translation::reshaped(const Flow& flow, const Shape& shape) {
  Flow result = flow;
  const Shape own = shape.empty() ? Shape{1} : shape;
  if (product(shape) != flow.elements()) {
    throw InputError(fmt::format("{} does not fit its input, {}", shape_text(own),
                                 shape_text(flow.own_shape())));
  }
  if (!flow.is_constant) result = add("reshape", {flow}, {{"shape", own}});
  result.shape = shape;
  return result;
}

Flow Translation::dequantized(const Flow& flow) {
  Flow result = flow;
  result.quantized.reset();
  if (!flow.quantized || flow.is_constant) return result;
  const std::vector<Step>& steps = context_.program.steps;
  const auto done = std::ranges::find_if(steps, [&](const Step& step) {
    const auto is_it = [&](const Flow& read) {
      return read.quantized && read.step == flow.step && read.output == flow.output &&
             read.name == flow.name;
    };
    return step.kind == "cast" && is_it(step.inputs.front());
  });
  if (done == steps.end()) return add("cast", {flow}, {{"to", name_of(flow.dtype())}});
  result.step = done - steps.begin();
  result.output = 0;
  return result;
}

Flow Translation::constant(Type type, const Shape& shape,
                           const std::function<double(std::int64_t)>& value_at) const {
  Flow flow{{.name = node_.outputs.at(0), .type = type, .shape = shape}};
  flow.is_constant = true;
  if ((!value_at && flow.elements() > 0) || flow.elements() > context_.most_values) return flow;
  std::vector<double>& values = flow.values.emplace();
  while (std::ssize(values) < flow.elements()) values.push_back(value_at(std::ssize(values)));
  return flow;
}

bool Translation::holds_flags(const Flow& flow) const {
  const bool is_input = !flow.step && !flow.is_constant;
  return context_.has_flags_for_integers && is_input && is_index_type(flow.dtype());
}

std::int64_t Context::choose(const std::string& about, std::int64_t fallback) {
  const std::string name =
      as_parameter(about.substr(std::min(about.find_first_not_of('/'), about.size())));
  set_field(program.choices, name, fallback);
  if (const Value* set = find_field(given, name)) {
    return set->as<bool>() != nullptr ? static_cast<int>(*set == true)
                                      : integer_at_least(0, *set, name);
  }
  set_field(program.assumed, name, fallback);
  return fallback;
}

void Translation::mark_inexact(const std::string& reason) {
  context_.program.why_inexact = node_.type + ": " + reason;
}

const Shape& Flow::sizes() const {
  if (shape) return *shape;
  throw Unsupported(lost_at.empty() ? fmt::format("the shape of '{}' is unknown", name)
                                    : "the shape of its input is unknown after " + lost_at);
}

DType Flow::dtype() const {
  if (!lost_at.empty()) sizes();
  if (const std::optional<DType> known = dtype_for(type)) return *known;
  throw Unsupported(
      fmt::format("there is no dtype for ONNX's element type {}", static_cast<int>(type)));
}

}  // namespace layer_bench::onnx
