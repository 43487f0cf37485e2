#include "benchmarks/cases/case.h"

#include <fmt/format.h>

#include <algorithm>

#include "benchmarks/cases/case_name.h"

namespace layer_bench {
namespace {

bool has_batch(const Network& network) { return network.used_params.contains("batch"); }

// In its network, a layer that keeps its dtype or its batch is still another case in each variant.
Record context_of(const LoadedVariant& variant, const Layer& layer) {
  Record context;
  if (!variant.is_in_context) return context;
  const Network& network = *variant.network;
  if (layer.op->dtype() != network.dtype) context.emplace_back("dtype", name_of(network.dtype));
  if (layer.batch != variant.batch && has_batch(network)) {
    context.emplace_back("batch", variant.batch);
  }
  return context;
}

// A layer that pins another pass is not named after the one that was asked for.
std::string suffix_for(const LoadedVariant& variant, const Layer& layer,
                       const std::string& engine) {
  if (layer.pass == variant.pass) return variant.suffix(engine, context_of(variant, layer));
  LoadedVariant unasked = variant;
  unasked.pass = Pass::kForward;
  return unasked.suffix(engine, context_of(variant, layer));
}

}  // namespace

std::string LoadedVariant::name() const {
  return fmt::format("{}/{}/{}{}{}", as_name_field(network->name), name_of(network->dtype),
                     name_of(layout), has_batch(*network) ? fmt::format("/b{}", batch) : "",
                     suffix());
}

std::string LoadedVariant::suffix(const std::string& engine, Record changed) const {
  if (algo != Algo::kHeuristic || !engine.empty()) {
    changed.emplace_back("algo", engine.empty() ? name_of(algo) : engine);
  }
  if (is_in_context || cache != CacheMode::kCold) {
    changed.emplace_back(is_in_context ? "profile" : "cache", name_of(cache));
  }
  if (fuses) changed.emplace_back("fuse", true);
  if (pass != Pass::kForward) changed.emplace_back("pass", name_of(pass));
  if (threads != 0) changed.emplace_back("threads", threads);
  for (const auto& [param, value] : params) {
    const Value* fallback = find_field(network->default_params, param);
    if (fallback == nullptr || *fallback != value) changed.emplace_back(param, value);
  }
  std::ranges::stable_sort(changed, {}, &Record::value_type::first);
  std::string text;
  for (const auto& [key, value] : changed) text += "/" + as_name_field(key + ":" + value.text());
  return text;
}

Case::Case(std::shared_ptr<const LoadedVariant> of, const Layer& which, std::string only_engine)
    : variant(std::move(of)),
      layer(&which),
      engine(std::move(only_engine)),
      name(CaseName{op().name(), variant->network->name, layer->name, name_of(op().dtype()),
                    name_of(variant->layout), std::to_string(layer->batch)}
               .text() +
           suffix_for(*variant, *layer, engine)) {}

// It is in no total, since a sum over all the engines would mean nothing.
Case Case::with_engine(const std::string& only_engine) const {
  return {variant, *layer, only_engine};
}

std::string Case::kernel_key() const {
  return fmt::format("{} {} {}", op().signature(), name_of(layout()), variant->threads);
}

std::string Case::work_key() const {
  return fmt::format("{} {} {} {}", kernel_key(), name_of(variant->cache), name_of(variant->algo),
                     engine);
}

}  // namespace layer_bench
