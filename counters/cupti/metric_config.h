#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <vector>

struct CUpti_Profiler_Host_Object;

// CUPTI's host library, which knows every chip and needs no GPU. Failures are Failure.
namespace layer_bench::cupti {

struct Chip {
  std::string name;                        // "GH100"
  std::vector<std::uint8_t> availability;  // which counters a real one lets us read
};

using HostObject = std::shared_ptr<CUpti_Profiler_Host_Object>;

// The metrics that a chip has.
class MetricCatalogue {
 public:
  explicit MetricCatalogue(const Chip& chip);

  // A base name has no suffix such as ".sum".
  bool has(const std::string& base_name) const { return base_names_.contains(base_name); }

  // Throws InputError, with the nearest names, unless that is a metric with its suffix.
  std::string unit_of(const std::string& name) const;

 private:
  std::string chip_name_;
  HostObject host_;
  std::set<std::string> base_names_;
};

// The values of CUPTI's metrics for one run of one kernel.
using MetricValues = std::map<std::string, double>;

// A schedule of passes that collects some metrics, and the way from raw counters to their values.
class MetricConfig {
 public:
  MetricConfig(const Chip& chip, std::vector<std::string> names);

  const std::vector<std::string>& names() const { return names_; }
  std::vector<const char*> name_pointers() const;
  const std::vector<std::uint8_t>& image() const { return image_; }
  int passes() const { return passes_; }

  MetricValues evaluate(std::span<const std::uint8_t> counter_image, std::size_t range) const;

 private:
  HostObject host_;
  std::vector<std::string> names_;
  std::vector<std::uint8_t> image_;
  int passes_ = 0;
};

}  // namespace layer_bench::cupti
