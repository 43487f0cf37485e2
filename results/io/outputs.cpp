#include "results/io/outputs.h"

#include <fmt/format.h>

#include <filesystem>

#include "support/errors.h"

namespace layer_bench {
namespace {

bool is_of_kind(const std::string& path, const OutputKind& kind) {
  try {
    return kind.recognises(path);
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace

Outputs::Outputs(bool forces, const std::vector<std::string>& inputs_of_workers) : forces_(forces) {
  inputs_.insert(inputs_.end(), inputs_of_workers.begin(), inputs_of_workers.end());
}

OutputFile Outputs::claim(const std::string& option, const std::string& path,
                          const OutputKind& kind) {
  for (const std::string& input : inputs_) {
    std::error_code ignored;
    if (std::filesystem::is_regular_file(path, ignored) &&
        std::filesystem::equivalent(input, path, ignored)) {
      throw InputError(option + " would overwrite the input " + path);
    }
  }
  const OutputFile file(path);
  for (const auto& [other_option, other] : claimed_) {
    if (!file.is_same_as(other)) continue;
    throw InputError(fmt::format("{} and {} name the same file, {}", option, other_option, path));
  }
  if (!forces_ && file.has_contents() && !is_of_kind(path, kind)) {
    throw InputError(fmt::format("{}: {} is not {}, so it is left as it is; --force replaces it",
                                 option, path, kind.name));
  }
  claimed_.emplace_back(option, file);
  return file;
}

std::optional<OutputFile> Outputs::claim_if_given(const std::string& option,
                                                  const std::string& path, const OutputKind& kind) {
  return path.empty() ? std::nullopt : std::optional(claim(option, path, kind));
}

}  // namespace layer_bench
