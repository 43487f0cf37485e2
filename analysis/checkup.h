#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "layers/device.h"

// What works on this machine, found out by trying it.
namespace layer_bench {

enum class Health : std::uint8_t {
  kOk,
  kLimited,  // runs go on, with less to say
  kAbsent,   // the machine or the build does not have it
  kBroken,   // it is there, and runs would fail
};
inline EnumWords words_of(Health /*enum*/) {
  return {"status", {"ok", "limited", "absent", "broken"}};
}

struct Diagnosis {
  std::string part;
  Health health = Health::kOk;
  std::string detail;  // what was found, and how to mend it
};

struct Checkup {
  std::vector<Diagnosis> diagnoses;
  std::optional<DeviceDescription> gpu;
};

// `planning_target` is any GPU that the libraries support.
Checkup check_machine(const std::string& gpu_name, const DeviceDescription& planning_target);

}  // namespace layer_bench
