#include "layers/yaml/network_reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "layers/ops/op_table.h"
#include "layers/yaml/axis_order.h"
#include "layers/yaml/fields.h"
#include "layers/yaml/limits.h"
#include "layers/yaml/loop.h"
#include "layers/yaml/params.h"
#include "layers/yaml/schema.h"
#include "layers/yaml/scope.h"

namespace layer_bench {
namespace {

using yaml::Lookup;
using yaml::Node;
using yaml::Scope;
using yaml::Tensor;
using Tensors = std::vector<Tensor>;

class NetworkReader {
 public:
  NetworkReader(const Node& root, const NetworkSettings& settings)
      : root_(checked_network(root)), settings_(settings) {}

  Network read(const std::string& default_name) && {
    Scope scope(globals_, "");
    const Lookup lookup = scope.lookup(no_loop_);
    network_.batch = settings_.batch.value_or(count_of(root_, "batch", yaml::no_variables));
    globals_.params = {{"batch", network_.batch}};
    network_.default_params = read_params(root_, settings_.params, lookup, globals_);
    network_.name = default_name;
    if (const Node* name = root_.find("name")) {
      network_.name = name->scalar();
      name->blame([&] { yaml::check_name(network_.name); });
    }
    const DType own = yaml::choice_of<DType>(root_, lookup).value_or(DType::kFp32);
    network_.dtype = settings_.dtype.value_or(own);
    wide_dtype_ = is_8_bit(network_.dtype) ? own : network_.dtype;
    if (is_8_bit(wide_dtype_)) wide_dtype_ = DType::kFp32;
    network_.framework = yaml::choice_of<Framework>(root_, lookup);
    read_remarks(lookup);

    Tensors first_input;
    for (const Tensor& input : read_inputs(scope, lookup)) {
      scope.define(input.name, input);
      globals_.inputs.emplace(input.name, input);
      network_.inputs.push_back(input.name);
      if (first_input.empty()) first_input = {input};
    }
    for (const Tensor& constant : read_constants(root_, scope)) {
      globals_.inputs.emplace(constant.name, constant);
    }
    read_layers(root_, scope, first_input);
    if (network_.layers.empty()) root_.find("layers")->fail("every layer is switched off");
    if (const Node* outputs = root_.find("outputs")) {
      for (const Tensor& output : tensors_of(*outputs, scope, lookup)) {
        network_.outputs.push_back(output.name);
      }
    }
    network_.used_params = globals_.used_params;
    return std::move(network_);
  }

 private:
  // One use of a block that is being read.
  struct Use {
    std::string name;
    const Node* entry;
    std::optional<DType> pinned_dtype;
    std::int64_t copies = 1;  // the calls of the blocks that it lies in, and its own as a block
  };

  // What goes with the network's totals.
  void read_remarks(const Lookup& lookup) {
    for (const Node& each : root_.entries_under("assumed")) {
      const bool is_given = find_field(settings_.params, each.key) != nullptr ||
                            (each.key == "dtype" && settings_.dtype);
      if (!is_given) network_.assumed.push_back(each.key + " = " + evaluate(each, lookup).text());
    }
    network_.remarks = texts_that_hold(root_, "remarks", lookup);
    if (root_.find("tokens") != nullptr) network_.tokens = count_of(root_, "tokens", lookup);
  }

  // A tensor that no layer computes. It has the run's batch if its shape depends on that.
  Tensor read_source(const Node& shape, const Lookup& lookup) const {
    const std::int64_t batch_reads = globals_.batch_reads;
    Tensor tensor{.spec = {.shape = shape_of(shape, lookup), .dtype = network_.dtype}};
    tensor.batch = globals_.batch_reads > batch_reads ? network_.batch : tensor.spec.shape[0];
    return tensor;
  }

  // One shape, or a list of them.
  Tensors read_sources(const Node& input, const Lookup& lookup) const {
    if (!is_list_of_shapes(input)) return {read_source(input, lookup)};
    Tensors tensors;
    for (Node shape : input.items()) {
      shape.key = input.key;
      tensors.push_back(read_source(shape, lookup));
    }
    return tensors;
  }

  // If any has the run's batch, all do: the first size of a few scales beside an image is no batch.
  Tensors read_inputs(Scope& scope, const Lookup& lookup) const {
    const std::int64_t batch_reads = globals_.batch_reads;
    Tensors inputs;
    for (const Node& input : root_.entries_under("inputs")) {
      Tensor& tensor = inputs.emplace_back(read_source(input, lookup));
      tensor.name = input.blame([&] { return scope.claim(input.key, input.place); });
      scope.define(tensor.name, tensor);  // for the shapes of later ones
    }
    if (globals_.batch_reads > batch_reads) {
      for (Tensor& input : inputs) input.batch = network_.batch;
    }
    return inputs;
  }

  Tensors read_constants(const Node& owner, Scope& scope, std::int64_t copies = 1) {
    Tensors constants;
    for (const auto& [key, role] :
         {std::pair("constants", Role::kData), std::pair("weights", Role::kParameter),
          std::pair("cache", Role::kData)}) {
      for (const Node& constant : owner.entries_under(key)) {
        constants.push_back(
            {.name = constant.blame([&] { return scope.claim(constant.key, constant.place); }),
             .spec = read_source(constant, scope.lookup(no_loop_)).spec,
             .batch = network_.batch,
             .role = role});
        scope.define(constants.back().name, constants.back());
        if (std::string_view(key) != "cache") continue;
        caches_.insert(constants.back().name);
        add_to_cache(checked_multiply(copies, constants.back().spec.elements()));
      }
    }
    return constants;
  }

  void add_to_cache(std::int64_t elements) {
    network_.cache_bytes = checked_add(network_.cache_bytes,
                                       checked_multiply(elements, bytes_per_element(wide_dtype_)));
  }

  // A layer that keeps a cache in pages rounds it up to whole ones.
  void count_padding(const Tensors& inputs, const Op& op, std::int64_t copies) {
    for (std::size_t i = 0; i < std::min(inputs.size(), op.inputs().size()); ++i) {
      if (!caches_.contains(inputs[i].name) || op.name() != "attention") continue;
      add_to_cache(checked_multiply(copies, op.inputs()[i].elements() - inputs[i].spec.elements()));
    }
  }

  // Each of these takes what the layer before produced, and returns what the next one gets.
  Tensors read_layers(const Node& owner, Scope& scope, Tensors previous) {
    for (const Node& entry : owner.find("layers")->items()) {
      previous = entry.blame([&] { return read_entry(entry, scope, previous); });
    }
    return previous;
  }

  Tensors read_entry(const Node& entry, Scope& scope, const Tensors& previous) {
    const yaml::Loop loop = read_loop(entry, scope.lookup(no_loop_));
    const Node* name_node = entry.find("name");
    const Node* op = entry.find("op");
    const std::string type =
        op != nullptr ? find_op_kind(op->text).name : entry.find("block")->text;
    const std::string stem = name_node == nullptr ? scope.unused_name(type) : name_node->scalar();

    Tensors latest;
    std::string loop_name;
    for (const yaml::Iteration& iteration : loop.iterations) {
      if (++entries_read_ > yaml::kMaxEntries) {
        entry.fail(
            fmt::format("the network expands to over {} layers and blocks", yaml::kMaxEntries));
      }
      bool names_itself = false;  // by a loop variable, and so needs no number added
      const Lookup lookup = scope.lookup(iteration.variables);
      if (!conditions_hold(entry, lookup)) {
        globals_.switched_off.insert(scope.prefix() + stem);
        continue;
      }
      std::string name = yaml::interpolate(stem, [&](const std::string& variable) {
        names_itself |= find_field(iteration.variables, variable) != nullptr;
        return lookup(variable);
      });
      if (!names_itself && !iteration.suffix.empty()) {
        loop_name = name;
        name += iteration.suffix;
      }
      const bool continues_chain = loop.is_chain && !latest.empty();
      const Tensors inputs = continues_chain ? latest : inputs_of(entry, scope, lookup, previous);
      if (loop.is_chain) latest.clear();
      std::ranges::move(read_copy(entry, name, scope, lookup, inputs), std::back_inserter(latest));
    }
    if (latest.empty()) return previous;
    if (loop.is_chain && !loop_name.empty() && latest.size() == 1) {
      scope.define(scope.claim(loop_name, entry.place), latest.front());
    }
    return latest;
  }

  Tensors inputs_of(const Node& entry, const Scope& scope, const Lookup& lookup,
                    const Tensors& previous) const {
    const Node* input = entry.find("input");
    const Node* op = entry.find("op");
    const bool knows_no_shape =
        input != nullptr && input->kind == Node::Kind::kList && input->children.empty();
    if (knows_no_shape && op != nullptr && op->text == "unsupported") {
      return {Tensor{.batch = network_.batch}};
    }
    if (input != nullptr) return read_sources(*input, lookup);
    if (const Node* from = entry.find("from")) return tensors_of(*from, scope, lookup);
    if (previous.empty()) {
      entry.fail("nothing comes before this layer; give it 'input', or give the file 'inputs'");
    }
    return previous;
  }

  Tensors read_copy(const Node& entry, const std::string& name, Scope& scope, const Lookup& lookup,
                    const Tensors& inputs) {
    links_read_ += std::ssize(inputs);
    if (links_read_ > yaml::kMaxLinks) {
      entry.fail(fmt::format("the network's layers read over {} tensors in all", yaml::kMaxLinks));
    }
    const std::string full_name = scope.claim(name, entry.place);
    std::optional<DType> pinned = yaml::choice_of<DType>(entry, lookup);
    if (!pinned && !uses_.empty()) pinned = uses_.back().pinned_dtype;
    const bool is_block = entry.find("op") == nullptr;
    const Use use{full_name, &entry, pinned,
                  checked_multiply(uses_.empty() ? 1 : uses_.back().copies,
                                   is_block ? calls_of_block(entry, lookup) : 1)};
    Tensors outputs = inputs;  // which a block with no calls passes on
    if (use.copies > 0) {
      outputs = is_block ? add_block(use, scope, lookup, inputs) : add_layer(use, lookup, inputs);
    }
    if (outputs.size() == 1) {
      scope.define(full_name, outputs.front());
      return outputs;
    }
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      const std::string numbered = scope.claim(fmt::format("{}.{}", name, i), entry.place);
      if (!is_block) outputs[i].name = numbered;
      scope.define(numbered, outputs[i]);
    }
    return outputs;
  }

  // A block may have a parameter of that name instead.
  std::int64_t calls_of_block(const Node& entry, const Lookup& lookup) const {
    const Node* calls = entry.find("calls");
    const Node* params = root_.at("blocks").at(entry.at("block").text).find("params");
    if (calls == nullptr || (params != nullptr && params->find("calls") != nullptr)) return 1;
    return calls->blame([&] { return integer_at_least(0, evaluate(*calls, lookup), "calls"); });
  }

  Tensors add_layer(const Use& use, const Lookup& lookup, const Tensors& as_written) {
    const OpKind& kind = find_op_kind(use.entry->find("op")->scalar());
    const Tensors inputs = in_our_order(*use.entry, kind, as_written, lookup);
    Layer layer{.name = use.name, .batch = inputs.front().batch};
    std::vector<Operand> data;
    for (const Tensor& input : inputs) {
      data.push_back(
          {{.shape = input.spec.shape, .dtype = use.pinned_dtype.value_or(network_.dtype)},
           input.role});
      layer.from.push_back(input.name);
    }
    if (join(layer.from, "").empty()) layer.from.clear();
    const std::int64_t batch_reads = globals_.batch_reads;
    layer.op = make_op(use, kind, lookup, inputs.front(), data);
    if (is_8_bit(network_.dtype) && !use.pinned_dtype && !layer.op->has_8_bit_form()) {
      for (Operand& operand : data) operand.dtype = wide_dtype_;
      layer.op = make_op(use, kind, lookup, inputs.front(), data);
    }
    count_padding(inputs, *layer.op, use.copies);
    // A matmul's packed weights are its own.
    if (layer.op->packing() != nullptr && layer.from.size() > 1) layer.from.resize(1);
    if (globals_.batch_reads > batch_reads) layer.batch = network_.batch;
    if (use.entry->find("batch") != nullptr) layer.batch = count_of(*use.entry, "batch", lookup);
    Tensors outputs;
    for (const TensorSpec& spec : layer.op->outputs()) {
      outputs.push_back({.name = layer.name,
                         .spec = spec,
                         .batch = layer.batch,
                         .order = order_of_output(kind, inputs.front(), *layer.op)});
    }
    read_options(*use.entry, lookup, layer);
    layer.calls = checked_multiply(layer.calls, use.copies);
    layer.copies = flag_of(*use.entry, "tied", false, lookup) ? 0 : use.copies;
    globals_.count_letters(layer.source_name + layer.module + layer.module_type +
                           join(layer.from, ""));
    network_.layers.push_back(layer);
    return outputs;
  }

  // The keys that have no part in its shapes.
  void read_options(const Node& entry, const Lookup& lookup, Layer& layer) const {
    const auto text = [&](const char* key, const std::string& fallback) {
      return entry.find(key) == nullptr ? fallback : text_of(*entry.find(key), lookup);
    };
    layer.source_name = text("source_name", "");
    layer.module = text("module", uses_.empty() ? layer.name : uses_.front().name);
    const std::string own_type = entry.find("module") == nullptr ? layer.op->name() : "module";
    layer.module_type = text("module_type", uses_.empty() ? own_type : block_type(uses_.front()));
    layer.calls = count_of(entry, "calls", lookup);
    layer.layout = yaml::choice_of<LayoutChoice>(entry, lookup).value_or(LayoutChoice::kAuto);
    layer.pass = yaml::choice_of<Pass>(entry, lookup).value_or(settings_.pass);
    layer.op = op_of_pass(layer.op, layer.pass);
    layer.is_marked_fused = flag_of(entry, "fused", false, lookup);
    layer.training_phase = yaml::choice_of<TrainingPhase>(entry, lookup);
    if (const Node* time = entry.find("traced_time")) {
      layer.traced_seconds = time->blame([&] { return number_in<double>(time->scalar()); });
      if (!(layer.traced_seconds >= 0) || std::isinf(layer.traced_seconds.value_or(0))) {
        time->fail("'traced_time' must be a number of seconds, from 0 up");
      }
    }
  }

  std::shared_ptr<const Op> make_op(const Use& use, const OpKind& kind, const Lookup& lookup,
                                    const Tensor& input, const std::vector<Operand>& data) const {
    const Node& entry = *use.entry;
    Record given = attributes_of(entry, kind, lookup);
    adapt_attributes(entry, kind, input, given);
    if (settings_.weights) {
      yaml::give_format(*settings_.weights, kind, data, entry.find("input") != nullptr, given);
    }
    check_input(entry, kind, data.front().shape, lookup);
    const auto explain = [&](const InputError& error) {
      std::string cause = fmt::format("layer '{}': {}", use.name, error.what());
      if (uses_.empty()) return cause;
      return fmt::format("{} (block {} is used at {})", cause, block_type(uses_.back()),
                         uses_.back().entry->place);
    };
    try {
      std::shared_ptr<const Op> op = kind.make(data, Attributes(given));
      op->cost();  // finds an overflow while its line is known
      return op;
    } catch (const AttributeError& error) {
      const Node* attribute = entry.find(error.key());
      (attribute != nullptr ? *attribute : entry).fail(explain(error));
    } catch (const InputError& error) {
      entry.fail(explain(error));
    }
  }

  static const std::string& block_type(const Use& use) {
    return use.entry->find("block")->scalar();
  }

  Tensors add_block(const Use& use, const Scope& caller, const Lookup& arguments,
                    const Tensors& inputs) {
    const std::string& type = block_type(use);
    const Node& block = *root_.find("blocks")->find(type);
    if (std::ranges::count(uses_, type, block_type) != 0) {
      use.entry->fail(fmt::format("block {} contains itself", type));
    }
    if (uses_.size() >= yaml::kMaxDepth) {
      use.entry->fail(fmt::format("blocks are nested more than {} deep", yaml::kMaxDepth));
    }
    const bool is_scoped = flag_of(block, "scoped", true, yaml::no_variables);
    Scope scope(globals_, is_scoped ? use.name + "." : caller.prefix());
    const bool names_its_inputs = bind_inputs(block, inputs, scope);
    for (const Node& param : block.entries_under("params")) {
      const Node* given = use.entry->find(param.key);
      if (given == nullptr && param.kind == Node::Kind::kEmpty) {
        use.entry->fail(fmt::format("block {} needs a value for '{}'", type, param.key));
      }
      scope.set_variable(param.key, given != nullptr
                                        ? evaluate_variable(*given, arguments)
                                        : evaluate_variable(param, scope.lookup(no_loop_)));
    }
    read_constants(block, scope, use.copies);

    uses_.push_back(use);
    Tensors outputs =
        read_layers(block, scope, names_its_inputs ? Tensors{inputs.front()} : inputs);
    uses_.pop_back();
    if (outputs.size() != 1 && (!names_its_inputs || outputs.size() != inputs.size())) {
      block.fail(fmt::format(
          "block {} must end with one tensor, or with one for each of its 'inputs'", type));
    }
    return outputs;
  }

  // False if the block has no `inputs`, so that its first layer gets all that it was given.
  static bool bind_inputs(const Node& block, const Tensors& inputs, Scope& scope) {
    const Node* names = block.find("inputs");
    if (names == nullptr) return false;
    if (names->items().size() != inputs.size()) {
      throw InputError(fmt::format("block {} takes {} inputs, but is given {}", block.key,
                                   names->items().size(), inputs.size()));
    }
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      names->blame([&] { scope.set_input(names->items()[i].scalar(), inputs[i]); });
    }
    return true;
  }

  const Node root_;
  const NetworkSettings& settings_;
  const Record no_loop_;
  yaml::Globals globals_;
  std::vector<Use> uses_;  // outermost first
  std::set<std::string> caches_;
  DType wide_dtype_ = DType::kFp32;  // of the ops that have no form in the network's 8 bits
  std::int64_t entries_read_ = 0;
  std::int64_t links_read_ = 0;
  Network network_;
};

}  // namespace

Network read_network(const Node& root, const std::string& default_name,
                     const NetworkSettings& settings) {
  return NetworkReader(root, settings).read(default_name);
}

}  // namespace layer_bench
