#pragma once

#include <string>
#include <vector>

#include "importers/onnx/program.h"
#include "support/errors.h"

namespace layer_bench::onnx {

struct BatchChange {
  std::int64_t before = 1;
  std::int64_t now = 1;
};

// What the conversion of one model shares between its nodes.
struct Context {
  // A whole number that only a run would tell, as --set gives it under a name made of `about`.
  std::int64_t choose(const std::string& about, std::int64_t fallback);

  const Model& model;
  std::int64_t most_values = kMostValuesForShapes;
  const Program* as_exported = nullptr;  // if the inputs are not of the sizes that the file fixes
  bool has_flags_for_integers = false;   // its whole-number inputs will be 0 or 1
  BatchChange batch;
  Record given;  // by --set
  bool stops_at_misfit = false;
  Program program;
};

// For a node that no kernel runs, but whose cost is known. That has the attributes of
// `unsupported`.
class KnownCost : public Unsupported {
 public:
  KnownCost(const std::string& reason, Record cost) : Unsupported(reason), cost_(std::move(cost)) {}
  const Record& cost() const { return cost_; }

 private:
  Record cost_;
};

// One node on its way to becoming steps. Whatever cannot be done throws Unsupported or InputError.
class Translation {
 public:
  Translation(const Node& node, Context& context);

  const Node& node() const { return node_; }
  std::int64_t opset() const { return context_.model.opsets.at(""); }

  const Flows& inputs() const { return inputs_; }
  bool has_input(std::size_t i) const { return i < inputs_.size() && !node_.inputs[i].empty(); }
  const Flow& input(std::size_t i = 0) const;
  // For a rule that hands the node on to another.
  void replace_input(std::size_t i, const Flow& flow) { inputs_.at(i) = flow; }
  bool has_output(std::size_t i) const {
    return i < node_.outputs.size() && !node_.outputs[i].empty();
  }

  // The node's attributes.
  std::int64_t integer(const char* key, std::int64_t fallback) const;
  double number(const char* key, double fallback) const;
  std::string text(const char* key, const std::string& fallback) const;
  // Later opsets moved many an attribute to that input. Empty if there is neither.
  std::vector<double> numbers(const char* key, std::optional<std::size_t> input = {}) const;
  Shape integers(const char* key, std::optional<std::size_t> input = {}) const;

  // By libonnx. What it cannot tell is absent from the first, and makes the second throw.
  Tensor inferred(std::size_t output) const;
  Shape inferred_shape(std::size_t output = 0) const;

  // The tensor of that name at the sizes that the file fixes; null unless they were changed.
  const Flow* as_exported(const std::string& name) const;
  const BatchChange& batch_change() const { return context_.batch; }

  // Adds a step, or works it out at once if all its inputs are constant. It runs in the dtype of
  // its first input, or in 8 bits if all are quantised.
  Flow add(const std::string& kind, const Flows& inputs, const Record& attributes = {},
           const Flows& parameters = {});
  Flows add_with_outputs(const std::string& kind, Flows inputs, const Record& attributes,
                         const Flows& parameters = {});
  // The same for a step that the model runs in one kernel with the step before.
  Flow add_fused(const std::string& kind, const Flows& inputs, const Record& attributes = {});
  Flow transposed(const Flow& flow, const Shape& axes);
  Flow reshaped(const Flow& flow, const Shape& shape);
  Flow dequantized(const Flow& flow);

  // `value_at(offset)` is asked only if the tensor is small enough to matter.
  Flow constant(Type type, const Shape& shape,
                const std::function<double(std::int64_t)>& value_at = nullptr) const;

  // Whether it is known to hold only 0 and 1.
  bool holds_flags(const Flow& flow) const;

  // See Program.
  void mark_inexact(const std::string& reason);
  void add_note(const std::string& note) { context_.program.notes.insert(note); }
  std::int64_t choose(const std::string& about, std::int64_t fallback) {
    return context_.choose(about, fallback);
  }

 private:
  Flows outputs_of(const Step& step) const;
  void work_out(const Step& step, Flows& outputs) const;

  const Node& node_;
  Context& context_;
  Flows inputs_;
  std::vector<Tensor> inferred_;
  std::string inference_error_;
};

// The values of flows that have them, as an op's inputs.
class KnownValues final : public InputValues {
 public:
  explicit KnownValues(std::initializer_list<const Flows*> lists);

  bool are_known() const;
  double at(std::size_t input, std::int64_t offset) const override;

 private:
  std::vector<const std::vector<double>*> all_;
};

// With only what a parameter's name may hold.
std::string as_parameter(std::string symbol);

// The shortest decimal that gives the same fp32, if the number is one: 1e-05, and
// not 9.99999975e-06.
double as_written(double number);

}  // namespace layer_bench::onnx
