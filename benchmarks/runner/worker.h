#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "benchmarks/runner/messages.h"
#include "support/child_process.h"

namespace layer_bench {

struct WorkerCommand {
  std::string label;  // for messages: "--old"
  std::string program;
  std::vector<std::string> words;
  double patience_seconds = 0;  // with a case; 0 waits for ever
  bool is_own = false;          // see kOwnWorkerFlag

  bool restarts_always = false;  // for each request for rows

  // A layer_bench command line as a shell would read it.
  static WorkerCommand in_shell(const std::string& label, const std::string& line);
  // This very program, on one device.
  static WorkerCommand of_self(std::vector<std::string> words, const std::string& device,
                               double patience_seconds);
};

// A layer_bench in a process of its own, which is started whenever there is none. A process that
// hangs at a case makes that case fail. So does one that dies, unless it had measured others: the
// case then gets a second try. Throws if a process cannot start.
class Worker final : public Executor {
 public:
  explicit Worker(WorkerCommand command) : command_(std::move(command)) {}

  // For the processes that are yet to start.
  void set_command(WorkerCommand command) { command_ = std::move(command); }

  Manifest manifest();
  Identity identify(const std::vector<std::string>& further_variables);
  // Of a case that killed the process, only the outcome and message,
  // and from an own worker the fields that need no measuring.
  std::vector<Measurement> rows(const RowsRequest& request) override;
  TimeSlice slice(const std::string& case_name);
  std::string library_checksum() override;
  void stop() override;

  // Any other request. None if the process is lost; loss() then says how, and at_work() at what.
  std::optional<Value> ask(const std::string& what, const Value& details, double patience_seconds);
  const std::string& loss() const { return loss_; }
  const std::vector<std::size_t>& at_work() const { return at_work_; }
  // Throws if the process is lost.
  Value must_answer(const std::string& what, const Value& details);

 private:
  using SomeResults = std::vector<std::optional<Measurement>>;
  using Places = std::vector<std::size_t>;

  void start();
  SomeResults try_rows(const RowsRequest& request);
  std::vector<Places> parts_to_retry(const SomeResults& results) const;
  SomeResults rows_of_loss(const RowsRequest& request);
  List layers_of(const RowsRequest& request);
  Value read_message(const std::string& line) const;
  [[noreturn]] void fail(const std::string& cause) const;

  WorkerCommand command_;
  std::unique_ptr<ChildProcess> process_;
  LineReader replies_{-1};
  std::vector<std::size_t> at_work_;  // the places in the request that it last said it was at
  std::set<std::size_t> begun_;       // all that it has said so of
  std::vector<Variant> told_variants_;
  std::string loss_;
  Record faulty_engines_;      // see EngineTrials
  bool has_measured_ = false;  // the present process
  double start_seconds_ = 0;
};

}  // namespace layer_bench
