#include "analysis/worker_server.h"

#include "analysis/advice/advisor.h"
#include "benchmarks/kernels/user_kernel.h"
#include "benchmarks/runner/identity.h"
#include "benchmarks/runner/run_context.h"
#include "benchmarks/runner/saved_tensors.h"
#include "benchmarks/runner/serving.h"
#include "benchmarks/runner/session.h"
#include "benchmarks/runner/worker_pool.h"
#include "importers/selection.h"
#include "support/fields.h"
#include "support/json.h"

namespace layer_bench {
namespace {

// Answers what a Worker asks.
class Server {
 public:
  // The device is opened now, so that no case's time limit has to allow for that.
  Server(const RunOptions& options, const ParentLink& parent)
      : options_(options), parent_(parent) {}

  Value reply_to(const std::string& what, const Value& about) {
    if (what == "offer") return offer();
    if (what == "rows") return rows(checked(from_value<RowsRequest>(about)));
    if (what == "layers") return layers(checked(from_value<RowsRequest>(about)));
    if (what == "slice") return to_value(executor_.slice(about.text()));
    if (what == "identity") return to_value(identity(texts_of(about)));
    if (what == "advice") return advice(about);
    if (what != "tensors") throw InputError("a worker cannot answer '" + what + "'");
    save_tensors(options_, load_selection(options_).sweep, devices_);
    return true;
  }

 private:
  bool is_own() const { return !options_.own_worker_device.empty(); }

  // A large sweep's variants go ahead one by one, so that the parent reads them meanwhile.
  Value offer() {
    Manifest manifest = session_.manifest();
    if (!is_own()) return to_value(manifest);
    for (const Variant& variant : std::exchange(manifest.variants, {})) {
      parent_.tell(to_json(Record{{"variant", to_value(variant)}}));
    }
    return to_value(manifest);
  }

  RowsRequest checked(RowsRequest request) const {
    if (request.digest.empty() || request.digest == session_.digest()) return request;
    throw InputError("a network or a sweep file has been changed since the run began");
  }

  List rows(const RowsRequest& request) {
    List results;
    for (const Measurement& result : executor_.rows(request)) results.push_back(as_message(result));
    return results;
  }

  List layers(const RowsRequest& request) const {
    List described;
    for (const std::string& name : request.cases) {
      described.emplace_back(fields_of(executor_.describe(name)));
    }
    return described;
  }

  Record advice(const Value& about) {
    Device& device = devices_.device_for(session_.cases().front().variant->threads());
    return advise(device, {.sweep = load_selection(options_).sweep,
                           .command_start = command_start(options_, device.description()),
                           .largest_error = about["largest_error"].as_number().value_or(0),
                           .crashed_trials = about["crashed_trials"].fields(),
                           .announce = announce_})
        .as_record();
  }

  Identity identity(const std::vector<std::string>& further_variables) const {
    Identity found =
        own_identity({options_.command.begin() + 1, options_.command.end()}, further_variables);
    for (const std::string& word : options_.kernels) {
      const KernelSource source = KernelSource::parse(word);
      if (!source.file.empty()) {
        found.files.emplace_back("kernel " + source.name, describe_file(source.file));
      }
    }
    found.variables.emplace_back("allowed cores", cores_);
    return found;
  }

  const RunOptions& options_;
  const ParentLink& parent_;
  LocalExecutor::Announce announce_ = [this](const std::vector<std::size_t>& places) {
    if (is_own()) parent_.tell(to_json(Record{{"at", places}}));
  };
  std::string cores_ = allowed_cores();
  Session session_{options_, load_selection(options_)};
  DeviceSession& devices_ = session_.open();
  LocalExecutor executor_ = session_.executor(announce_);
};

}  // namespace

ExitStatus serve_as_worker(RunOptions options) {
  const bool is_own = !options.own_worker_device.empty();

  std::erase_if(options.command, [](const std::string& word) {
    return word == kWorkerFlag || word.starts_with(kOwnWorkerFlag);
  });
  if (is_own) {
    options.device_count = devices_of(options).size();
    options.device = options.own_worker_device;
  }
  return serve(is_own, [&](ParentLink& parent) {
    return std::bind_front(&Server::reply_to, std::make_shared<Server>(options, parent));
  });
}

}  // namespace layer_bench
