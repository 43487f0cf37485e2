#include "layers/ops/missing.h"

namespace layer_bench {
namespace {

Cost stated_cost(const Attributes& given) {
  const auto count = [&](const char* key, std::int64_t fallback) {
    if (given.find(key) == nullptr) return fallback;
    if (given.find("bytes") == nullptr) throw AttributeError(key, "needs 'bytes' beside it");
    return integer_at_least(0, *given.find(key), key);
  };
  const std::int64_t macs = count("macs", 0);
  const std::int64_t flops = count("flops", checked_multiply(2, macs));
  const std::int64_t bytes = count("bytes", 0);
  return {count("params", 0), macs, flops, bytes, 0, flops, bytes};
}

}  // namespace

MissingOp::MissingOp(const std::vector<Operand>& data, const Attributes& given)
    : Op(data), name_("unsupported") {
  const Value* type = given.find("type");
  if (type == nullptr) throw AttributeError("type", "is missing");
  const Value* reason = given.find("reason");
  reason_ = type->text() + ": " + (reason == nullptr ? "there is no such op here" : reason->text());
  attributes_ = {{"type", *type}};
  if (reason != nullptr) attributes_.emplace_back("reason", *reason);

  cost_ = stated_cost(given);

  const Value* output = given.find("output");
  if (output == nullptr) return;
  const bool has_several = !output->items().empty() && output->items()[0].as<List>() != nullptr;
  for (const Value& shape : has_several ? output->items() : List(1, *output)) {
    add_output(Attributes({{"output", shape}}).shape("output"));
  }
}

MissingOp::MissingOp(const Op& like, std::string reason)
    : Op(like.inputs()),
      name_(like.name()),
      attributes_(like.attributes()),
      reason_(std::move(reason)) {
  attributes_.emplace_back("reason", reason_);
  for (const TensorSpec& output : like.outputs()) add_output(output.shape, output.dtype);
}

}  // namespace layer_bench
