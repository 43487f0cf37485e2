#include "layers/cpu/recurrent.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <unordered_map>

#include "layers/cpu/primitives.h"

namespace layer_bench::cpu {
namespace {

using enum Recurrent::Source;

// oneDNN takes the weights as three tensors, which lie one after another in the op's one.
class PackedWeights {
 public:
  static constexpr std::array kArguments{DNNL_ARG_WEIGHTS_LAYER, DNNL_ARG_WEIGHTS_ITER,
                                         DNNL_ARG_BIAS};

  PackedWeights(Recurrent op, const dnnl::primitive_desc_base& primitive, dnnl::stream stream)
      : op_(std::move(op)), stream_(std::move(stream)) {
    for (const int argument : kArguments) {
      const Descriptor& part =
          parts_.emplace_back(primitive.query_md(dnnl::query::exec_arg_md, argument));
      const auto bytes = static_cast<std::int64_t>(part.get_size());
      starts_.push_back(starts_.back() + aligned_bytes(bytes));
    }
  }

  Layout layout() const {
    const auto bind = [weights = *this](const Binding& binding) -> Kernel {
      return [=] {
        weights.pack(static_cast<const std::byte*>(binding.inputs[0]), binding.outputs[0]);
      };
    };
    return packed_layout("packed", starts_.back(), {.bind = bind});
  }

  // oneDNN takes inputs by the same pointer type as outputs.
  dnnl::memory part(std::size_t which, const void* packed) const {
    return {parts_[which], stream_.get_engine(),
            static_cast<std::byte*>(const_cast<void*>(packed)) + starts_[which]};
  }

  void pack(const std::byte* plain, void* packed) const {
    pack_matrix(kInput, plain, part(0, packed));
    pack_matrix(kState, plain, part(1, packed));
    pack_bias(plain, part(2, packed));
  }

 private:
  // oneDNN's GRU has the update gate before the reset gate.
  std::int64_t our_gate(std::int64_t gate) const {
    return op_.is_lstm() || gate > 1 ? gate : 1 - gate;
  }

  void pack_matrix(Recurrent::Source source, const std::byte* plain, dnnl::memory target) const {
    const Descriptor wanted = target.get_desc();
    dnnl::memory ordered({wanted.get_dims(), row_major(op_.weights()).get_data_type(),
                          dnnl::memory::format_tag::ldgoi},
                         stream_.get_engine());
    const std::int64_t size = bytes_per_element(op_.dtype());
    const std::int64_t of_gate = op_.channels() * op_.depth(source);
    auto* next = static_cast<std::byte*>(ordered.get_data_handle());
    for (std::int64_t i = 0; i < op_.directions() * op_.gates(); ++i) {
      const std::int64_t first =
          op_.matrix_at(i / op_.gates(), source) + (our_gate(i % op_.gates()) * of_gate);
      next = std::copy_n(plain + (first * size), of_gate * size, next);
    }
    dnnl::reorder(ordered, target).execute(stream_, ordered, target);
  }

  // Each gate has the sum of its two biases, in fp32. A fourth in a GRU is the state's bias of the
  // new gate, which the reset gate scales.
  void pack_bias(const std::byte* plain, const dnnl::memory& target) const {
    const std::int64_t channels = op_.channels();
    const std::int64_t slots = target.get_desc().get_dims()[2];
    auto* sums = static_cast<float*>(target.get_data_handle());
    std::fill_n(sums, op_.directions() * slots * channels, 0.0F);
    std::vector<double> bias(channels);
    for (std::int64_t i = 0; op_.has_bias() && i < op_.directions() * op_.gates(); ++i) {
      const auto [direction, gate] = std::div(i, op_.gates());
      for (const Recurrent::Source source : {kInput, kState}) {
        const std::int64_t first = op_.bias_at(direction, source) + (our_gate(gate) * channels);
        decode(op_.dtype(), plain + (first * bytes_per_element(op_.dtype())), bias);
        const std::int64_t slot = gate == op_.gates() - 1 && source == kState ? slots - 1 : gate;
        float* sum = sums + (((direction * slots) + slot) * channels);
        for (std::int64_t c = 0; c < channels; ++c) sum[c] += static_cast<float>(bias[c]);
      }
    }
  }

  Recurrent op_;
  dnnl::stream stream_;
  std::vector<Descriptor> parts_;
  Shape starts_{0};
};

dnnl::primitive_desc_base describe_recurrent(const Recurrent& op, const dnnl::engine& engine) {
  const auto sequence = [&](std::int64_t features) {
    const Shape strides = op.is_batch_first() ? Shape{features, op.steps() * features, 1}
                                              : Shape{op.batch() * features, features, 1};
    return with_strides({{op.steps(), op.batch(), features}, op.dtype()}, strides);
  };
  const auto matrix = [&](Recurrent::Source source) {
    return any_layout(
        {{1, op.directions(), op.depth(source), op.gates(), op.channels()}, op.dtype()});
  };
  const Descriptor state = row_major({{1, op.directions(), op.batch(), op.channels()}, op.dtype()});
  // In 16 bits, oneDNN's LSTM takes states at both ends or at neither.
  const bool has_both = op.is_lstm() && (op.takes_states() || op.gives_states());
  const Descriptor first = has_both || op.takes_states() ? state : Descriptor();
  const Descriptor last = has_both || op.gives_states() ? state : Descriptor();
  const Descriptor bias =
      row_major({{1, op.directions(), op.is_linear_before_reset() ? 4 : 3, op.channels()}});
  const Descriptor input = sequence(op.depth(kInput));
  const Descriptor output = sequence(op.output().shape.back());
  constexpr auto kInference = dnnl::prop_kind::forward_inference;
  const auto direction = op.directions() == 2 ? dnnl::rnn_direction::bidirectional_concat
                                              : dnnl::rnn_direction::unidirectional_left2right;
  if (op.is_lstm()) {
    return dnnl::lstm_forward::primitive_desc(engine, kInference, direction, input, first, first,
                                              matrix(kInput), matrix(kState), bias, output, last,
                                              last, attributes());
  }
  const auto gru =
      [&]<class Description>(const Description& /*type*/) -> dnnl::primitive_desc_base {
    return Description(engine, kInference, direction, input, first, matrix(kInput), matrix(kState),
                       bias, output, last, attributes());
  };
  return op.is_linear_before_reset() ? gru(dnnl::lbr_gru_forward::primitive_desc())
                                     : gru(dnnl::gru_forward::primitive_desc());
}

}  // namespace

Candidate plan_recurrent(const Recurrent& op, const dnnl::stream& stream) {
  const dnnl::primitive_desc_base primitive = describe_recurrent(op, stream.get_engine());
  const PackedWeights weights(op, primitive, stream);
  // What oneDNN calls its reference here is built on its quick matrix products.
  Candidate candidate = plain_candidate(op, {std::string("rnn:") + primitive.impl_info_str()});
  candidate.workspace_bytes = static_cast<std::int64_t>(primitive.scratchpad_desc().get_size());
  candidate.inputs.back() = weights.layout();
  candidate.bind = [=](const Binding& binding) -> Kernel {
    constexpr std::array kInputs{DNNL_ARG_SRC_LAYER, DNNL_ARG_SRC_ITER, DNNL_ARG_SRC_ITER_C};
    constexpr std::array kOutputs{DNNL_ARG_DST_LAYER, DNNL_ARG_DST_ITER, DNNL_ARG_DST_ITER_C};
    std::unordered_map<int, dnnl::memory> arguments;
    // A state that only oneDNN wants gets zeros of its own.
    const auto add = [&](int which, const void* data) {
      const Descriptor tensor = primitive.query_md(dnnl::query::exec_arg_md, which);
      if (tensor.get_size() == 0) return;
      void* place = data == nullptr ? DNNL_MEMORY_ALLOCATE : const_cast<void*>(data);
      arguments[which] = {tensor, stream.get_engine(), place};
      if (data == nullptr) std::memset(arguments[which].get_data_handle(), 0, tensor.get_size());
    };
    for (std::size_t i = 0; i < kInputs.size(); ++i) {
      add(kInputs[i], i + 1 < binding.inputs.size() ? binding.inputs[i] : nullptr);
      add(kOutputs[i], i < binding.outputs.size() ? binding.outputs[i] : nullptr);
    }
    for (std::size_t i = 0; const int which : PackedWeights::kArguments) {
      arguments[which] = weights.part(i++, binding.inputs.back());
    }
    add(DNNL_ARG_SCRATCHPAD, binding.workspace);
    return [kernel = dnnl::primitive(primitive.get()), stream, arguments] {
      kernel.execute(stream, arguments);
    };
  };
  return candidate;
}

}  // namespace layer_bench::cpu
