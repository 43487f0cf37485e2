#pragma once

#include <string>
#include <string_view>

#include "importers/networks/imported_network.h"
#include "layers/yaml/network_reader.h"

// A language model's config.json, as Hugging Face's transformers writes it.
namespace layer_bench::configs {

bool starts_as_config(std::string_view head);

// Its family's network, with the config's values and then those of `defaults` as its parameters'
// defaults. Throws InputError, which names the family or the key, for what is not modelled.
ImportedNetwork read_model_config(const std::string& path, const NetworkSettings& defaults);

}  // namespace layer_bench::configs
