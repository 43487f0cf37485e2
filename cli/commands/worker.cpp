#include <unistd.h>

#include <iostream>

#include "analysis/advice/advisor.h"
#include "benchmarks/runner/identity.h"
#include "benchmarks/runner/run_context.h"
#include "benchmarks/runner/saved_tensors.h"
#include "benchmarks/runner/serving.h"
#include "benchmarks/runner/session.h"
#include "cli/commands.h"
#include "importers/selection.h"
#include "support/fields.h"
#include "support/json.h"
#include "support/terminal.h"

namespace layer_bench {
namespace {

// Answers what a Worker asks.
class Server {
 public:
  // The device is opened now, so that no case's time limit has to allow for that.
  Server(const RunOptions& options, LocalExecutor::Announce announce)
      : options_(options),
        announce_(announce),
        session_(options, load_selection(options)),
        devices_(session_.open()),
        executor_(session_.executor(std::move(announce))) {}

  Value reply_to(const std::string& what, const Value& about) {
    if (what == "offer") return to_value(session_.manifest());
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
    const bool has_terminal = is_capable_terminal(STDERR_FILENO);
    const AdviceList list =
        advise(device, {.sweep = load_selection(options_).sweep,
                        .command_start = command_start(options_, device.description()),
                        .largest_error = about["largest_error"].as_number().value_or(0),
                        .crashed_trials = about["crashed_trials"].fields(),
                        .announce = announce_,
                        .show_progress = [&](const std::string& activity) {
                          if (has_terminal) {
                            std::cerr << "\r\033[Ktrying " << shortened(activity, 70);
                          }
                        }});
    if (has_terminal) std::cerr << "\r\033[K";
    return list.as_record();
  }

  Identity identity(const std::vector<std::string>& further_variables) const {
    Identity found =
        own_identity({options_.command.begin() + 1, options_.command.end()}, further_variables);
    found.variables.emplace_back("allowed cores", cores_);
    return found;
  }

  const RunOptions& options_;
  LocalExecutor::Announce announce_;
  std::string cores_ = allowed_cores();
  Session session_;
  DeviceSession& devices_;
  LocalExecutor executor_;
};

}  // namespace

ExitStatus worker_command(RunOptions options) {
  const bool is_own = !options.own_worker_device.empty();
  if (is_own && options.lists_only) return run_command(options);
  std::erase_if(options.command, [](const std::string& word) {
    return word == kWorkerFlag || word.starts_with(kOwnWorkerFlag);
  });
  if (is_own) options.device = options.own_worker_device;
  return serve(is_own, [&](ParentLink& parent) {
    const auto announce = [&parent, is_own](const std::vector<std::size_t>& places) {
      if (is_own) parent.tell(to_json(Record{{"at", places}}));
    };
    return std::bind_front(&Server::reply_to, std::make_shared<Server>(options, announce));
  });
}

}  // namespace layer_bench
