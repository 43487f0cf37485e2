#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "benchmarks/workers/child_process.h"
#include "benchmarks/workers/line_channel.h"
#include "benchmarks/workers/messages.h"

namespace layer_bench {

struct WorkerCommand {
  std::string label;  // for messages: "--old"
  std::string program;
  std::vector<std::string> words;
  double patience_seconds = 0;  // with a case; 0 waits for ever

  // A layer_bench command line as a shell would read it.
  static WorkerCommand in_shell(const std::string& label, const std::string& line);
  // This very program.
  static WorkerCommand of_self(std::vector<std::string> words);
};

// A layer_bench in a process of its own, which is started whenever there is none. A process that
// dies or hangs at a case makes that case fail. None is used again after a failure, which may have
// left its device unusable. One that cannot start is an InputError.
class Worker {
 public:
  explicit Worker(WorkerCommand command) : command_(std::move(command)) {}

  Offer offer();
  Identity identify(const std::vector<std::string>& further_variables);
  // In the order of the request. Of a case that killed the process, only the outcome and message.
  std::vector<CaseResult> rows(const RowsRequest& request);
  Slice slice(const std::string& case_name);

  // The next request goes to a fresh process.
  void stop();

 private:
  void start();
  CaseResult row_alone(const RowsRequest& request, std::size_t index);
  std::vector<CaseResult> rows_after_loss(const RowsRequest& request);
  // None if the process is lost; `loss_` then says how.
  std::optional<Value> ask(const std::string& what, const Value& details, double patience_seconds);
  Value must_answer(const std::string& what, const Value& details);

  WorkerCommand command_;
  std::unique_ptr<ChildProcess> process_;
  LineReader replies_{-1};
  std::string loss_;
};

}  // namespace layer_bench
