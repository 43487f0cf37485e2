#include "benchmarks/kernels/kernel_variants.h"

#include <fmt/format.h>

namespace layer_bench {
namespace {

std::vector<KernelSource> sources_in(const std::vector<std::string>& words) {
  std::vector<KernelSource> sources(words.size());
  std::ranges::transform(words, sources.begin(), KernelSource::parse);
  return sources;
}

std::vector<std::shared_ptr<const UserKernel>> load_user_kernels(
    const std::vector<std::string>& words) {
  std::vector<std::shared_ptr<const UserKernel>> kernels;
  std::set<std::string> names;
  for (const KernelSource& source : sources_in(words)) {
    if (!names.insert(source.name).second) {
      throw InputError(
          fmt::format("two kernels are named {}; give one another name, as in --kernel other={}",
                      source.name, source.word));
    }
    kernels.push_back(std::make_shared<const UserKernel>(source));
  }
  return kernels;
}

LoadedVariant with_user_kernel(LoadedVariant variant,
                               const std::shared_ptr<const UserKernel>& kernel,
                               const Selection& selection, const Device& device) {
  if (variant.network->used_params.contains("kernel")) {
    throw InputError(
        fmt::format("--kernel cannot go with the parameter $kernel of {}, since rows would name "
                    "both alike; rename that parameter",
                    variant.network->name));
  }
  variant.user_kernel = kernel;
  variant.settings.kernel = kernel->source().name;
  variant.arguments.push_back("--kernel=" + kernel->source().word);
  for (const Layer& layer : variant.network->layers) {
    if (!selection.selects(*layer.op)) continue;
    try {
      if (kernel->plan(*layer.op, layer.layout_under(variant.settings.layout), device)) {
        variant.accepted_layers.insert(layer.name);
      }
    } catch (const std::runtime_error& error) {
      throw InputError(
          fmt::format("--kernel {}, at {}: {}", kernel->source().word, layer.name, error.what()));
    }
  }
  return variant;
}

}  // namespace

bool needs_python(const std::vector<std::string>& words) {
  try {
    return std::ranges::any_of(sources_in(words), &KernelSource::is_python);
  } catch (const InputError&) {
    return false;  // loading meets the same error, when the parent can be told of it
  }
}

std::vector<LoadedVariant> with_user_kernels(
    const std::vector<LoadedVariant>& variants, const std::vector<std::string>& words,
    const Selection& selection, const std::function<Device&(int threads)>& device_for) {
  // Before a device opens, so that the backend binds to the CUDA libraries that PyTorch has loaded.
  const auto kernels = load_user_kernels(words);
  std::set<const UserKernel*> used;
  std::vector<LoadedVariant> all;
  for (const LoadedVariant& variant : variants) {
    all.push_back(variant);
    for (const auto& kernel : kernels) {
      LoadedVariant own =
          with_user_kernel(variant, kernel, selection, device_for(variant.threads()));
      if (own.accepted_layers.empty()) continue;
      used.insert(kernel.get());
      all.push_back(std::move(own));
    }
  }
  for (const auto& kernel : kernels) {
    if (used.contains(kernel.get())) continue;
    const std::string& reason = kernel->why_declined();
    throw InputError(fmt::format(
        "the kernel {} accepts none of the layers{}", kernel->source().name,
        reason.empty() ? ", in these dtypes and layouts and on this device" : ": " + reason));
  }
  return all;
}

}  // namespace layer_bench
