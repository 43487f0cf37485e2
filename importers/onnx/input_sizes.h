#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "importers/onnx/program.h"

namespace layer_bench::onnx {

constexpr std::int64_t kUsualChannels = 3;

// A model's inputs, with its batch and its symbolic sizes as the parameters of a network.
class InputSizes {
 public:
  // Each of `shapes` is "name=8x3x640x640", as --input takes it. Throws InputError.
  InputSizes(const Model& model, const std::vector<std::string>& shapes);

  // A value for each parameter, "batch" among them if there is one: as given, or else its default.
  Record point(std::optional<std::int64_t> batch, const Record& given) const;
  // Those, and the model's own name for its batch.
  std::vector<std::string> names() const;
  // The parameters whose values neither the file nor the user has said.
  std::vector<std::string> free_sizes(const Record& given) const;
  // On how the inputs were read.
  std::vector<std::string> notes(std::optional<std::int64_t> batch) const;

  Flows inputs_at(const Record& point) const;
  // The same, but with any size that the file fixes as it has it.
  Flows inputs_as_exported(const Record& point) const;
  std::optional<Shape> shape_at(const Declaration& tensor, const Record& point) const;

  // That input's shape, as a network file writes it.
  List written_shape(const std::string& name, const Record& given) const;
  std::int64_t exported_batch() const { return exported_batch_; }

 private:
  struct Input {
    const Declaration* declared;
    List sizes;  // numbers, and expressions such as "$batch"
    bool is_weight = false;
  };

  void find_batch_symbol();
  void find_symbols();
  void find_fixed_batch();
  void find_mask_length();
  // Changes the lengths that were not given, so that they add up to the mask's.
  void fit_to_mask(Record& point, const Record& given) const;
  bool is_of_a_cache(const std::string& name) const;
  // With the mask's length as a sum, unless the point has it.
  Value written_size(const Value& size, const Record& point) const;
  void replace_shape(const std::string& assignment);
  // Each is unknown unless all its names are parameters.
  Value variable_for(const std::string& name) const;
  Value expression_for(const std::string& symbol) const;
  Flows flows_of(const std::function<Value(const Input&, std::size_t axis)>& size_of,
                 const Record& point) const;

  const Model& model_;
  std::vector<Input> inputs_;
  Record defaults_;
  std::set<std::string> guessed_;
  std::set<std::string> given_by_input_;
  // If a decoder's mask has a length of its own. The first two are parameters; the last is a size.
  struct {
    std::string mask;
    std::string past;
    Value tokens;
  } lengths_;
  std::string batch_symbol_;
  std::int64_t exported_batch_ = 0;  // if the file fixes it
};

}  // namespace layer_bench::onnx
