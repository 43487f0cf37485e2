#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "layers/ops/op.h"
#include "layers/yaml/expression.h"
#include "support/value.h"

// What names mean while a network file is read.
namespace layer_bench::yaml {

// What is known of where a tensor's channels are, for layers in Keras's words: see axis_order.h.
enum class AxisOrder : std::uint8_t {
  kAsWritten,           // no layer has taken it as an image
  kChannelsSecond,      // an image in our words
  kWrittenChannelsLast  // an image in Keras's, whose shape we keep with its channels second
};

struct Tensor {
  std::string name;  // in full
  TensorSpec spec;
  std::int64_t batch = 1;  // of the input that it descends from
  Role role = Role::kData;
  AxisOrder order = AxisOrder::kAsWritten;
};

// What all the scopes of one file share.
struct Globals {
  Record params;  // "batch" among them
  std::set<std::string> used_params;
  std::int64_t batch_reads = 0;
  std::map<std::string, Tensor> inputs;  // the file's inputs and constants, visible everywhere

  struct Definition {
    std::string place;
    std::size_t order = 0;
    std::optional<Tensor> tensor;  // none while its block is still being read
  };
  std::map<std::string, Definition> definitions;  // by full name
  std::set<std::string> switched_off;

  // Throws InputError once the network's names are too long together.
  void count_letters(const std::string& names);
  std::size_t letters = 0;
};

// Throws InputError unless it can name a layer or a network.
void check_name(const std::string& name);

// The top level of the file, or one use of a block.
class Scope {
 public:
  // `prefix` goes before the names defined here: "" or "body.0.".
  Scope(Globals& globals, std::string prefix) : globals_(&globals), prefix_(std::move(prefix)) {}

  const std::string& prefix() const { return prefix_; }

  void set_variable(const std::string& name, Value value);
  // Makes one of a block's inputs known under the block's own name for it.
  void set_input(const std::string& name, const Tensor& tensor);

  // Reserves a name, and returns it in full. Throws if it is taken.
  std::string claim(const std::string& name, const std::string& place);
  void define(const std::string& full_name, const Tensor& tensor);
  // The first of "conv0", "conv1"... that is free.
  std::string unused_name(const std::string& stem);

  // The tensor of that name, or all that match a pattern with `*`, in their order of definition.
  std::vector<Tensor> tensors(const std::string& pattern) const;

  // Resolves `$name`: `loop` variables, then this scope's, the file's, and last a tensor's shape.
  // Both the scope and `loop` must outlive the result.
  Lookup lookup(const Record& loop) const;

 private:
  const Tensor* find_tensor(const std::string& name) const;
  std::vector<std::string> tensor_names() const;
  Value variable(const std::string& name, const Record& loop) const;

  Globals* globals_;
  std::string prefix_;
  Record variables_;
  ValueBudget budget_;
  std::map<std::string, Tensor> inputs_;
  std::map<std::string, int> next_number_;
};

}  // namespace layer_bench::yaml
