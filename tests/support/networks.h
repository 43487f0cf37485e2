#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "benchmarks/cases/sweep.h"
#include "layers/device.h"
#include "layers/yaml/network_reader.h"

namespace layer_bench::testing {

// The text stands in messages as "net.yaml".
Network network_from(const std::string& yaml, const NetworkSettings& settings = {});
Network shipped_network(const std::string& name, const NetworkSettings& settings = {});
DeviceDescription shipped_gpu(const std::string& name);

// `fields` is what goes between the braces of a layer that stands alone.
std::shared_ptr<const Op> op_from(const std::string& fields, DType dtype = DType::kFp32);

Sweep sweep_of(const std::string& yaml);
std::vector<Case> cases_from(const std::string& yaml);

std::vector<std::string> layer_names(const Network& network);

// The message of the InputError that `work` throws, or "no error".
std::string input_error(const std::function<void()>& work);
std::string op_error(const std::string& fields);

}  // namespace layer_bench::testing
