#include "benchmarks/workers/worker.h"

#include <fmt/format.h>

#include <algorithm>
#include <iostream>

#include "results/json.h"
#include "results/json_reader.h"

namespace layer_bench {
namespace {

constexpr auto kShell = "/bin/sh";
constexpr auto kShellHint =
    ". It must end with a layer_bench program and its options; stored runs go to `compare`";

}  // namespace

WorkerCommand WorkerCommand::in_shell(const std::string& label, const std::string& line) {
  const std::string trimmed = line.substr(0, line.find_last_not_of(" \t\r\n") + 1);
  if (trimmed.empty()) throw InputError(label + " needs a layer_bench command line");
  // The last redirections undo any of the line's own, which would divert the replies.
  const std::string script = fmt::format("exec 9>&2; {} {} >&0 2>&9", trimmed, kWorkerFlag);
  return {.label = label, .program = kShell, .words = {"sh", "-c", script}};
}

WorkerCommand WorkerCommand::of_self(std::vector<std::string> words) {
  words.emplace_back(kWorkerFlag);
  return {.label = "--runs", .program = "/proc/self/exe", .words = std::move(words)};
}

Offer Worker::offer() { return offer_from(must_answer("offer", {})); }

Identity Worker::identify(const std::vector<std::string>& further_variables) {
  return identity_from(must_answer("identity", further_variables));
}

std::vector<CaseResult> Worker::rows(const RowsRequest& request) {
  const std::optional<Value> reply = ask("rows", as_message(request), command_.patience_seconds);
  if (!reply) return rows_after_loss(request);
  std::vector<CaseResult> results;
  for (const Value& row : reply->items()) results.push_back(result_from(row));
  if (results.size() != request.cases.size()) {
    throw std::runtime_error(command_.label + ": its process gave the wrong number of rows");
  }
  if (std::ranges::count(results, Outcome::kFailed, &CaseResult::outcome) > 0) stop();
  for (std::size_t i = 0; i < results.size() && results.size() > 1; ++i) {
    if (results[i].message.starts_with(kNotRun)) results[i] = row_alone(request, i);
  }
  return results;
}

CaseResult Worker::row_alone(const RowsRequest& request, std::size_t index) {
  return rows({{request.cases[index]}, request.revisits, request.wants_counters}).front();
}

// One by one, so that only the case at fault fails.
std::vector<CaseResult> Worker::rows_after_loss(const RowsRequest& request) {
  if (request.cases.size() == 1) return {{.outcome = Outcome::kFailed, .message = loss_}};
  const std::string warning = "at the first try of it and others, " + loss_;
  std::vector<CaseResult> results;
  for (std::size_t i = 0; i < request.cases.size(); ++i) results.push_back(row_alone(request, i));
  if (std::ranges::count(results, Outcome::kFailed, &CaseResult::outcome) == 0) {
    for (CaseResult& result : results) result.warnings.push_back(warning);
  }
  return results;
}

Slice Worker::slice(const std::string& case_name) {
  const std::optional<Value> reply = ask("slice", case_name, command_.patience_seconds);
  Slice slice = reply ? slice_from(*reply) : Slice{.outcome = Outcome::kFailed, .message = loss_};
  if (slice.outcome == Outcome::kFailed) stop();
  return slice;
}

void Worker::stop() { process_.reset(); }

// It may build first, and so gets all the time that it wants.
void Worker::start() {
  process_ = std::make_unique<ChildProcess>(command_.program, command_.words);
  replies_ = LineReader(process_->socket());
  while (const std::optional<std::string> line = replies_.next()) {
    if (line->ends_with(kWorkerGreeting)) return;
    std::cerr << *line << '\n';  // from a script around it
  }
  throw InputError(fmt::format("{}: the command {} before it could measure anything{}",
                               command_.label, process_->finish(),
                               command_.program == kShell ? kShellHint : ""));
}

std::optional<Value> Worker::ask(const std::string& what, const Value& details,
                                 double patience_seconds) {
  if (!process_) start();
  if (write_line(process_->socket(), to_json(Record{{"ask", what}, {"about", details}}))) {
    if (const std::optional<std::string> line = replies_.next(patience_seconds)) {
      return read_json(*line, command_.label).value;
    }
  }
  const std::string ending = process_->finish();
  loss_ = replies_.has_timed_out()
              ? fmt::format("its process gave no answer in {:.0f} s", patience_seconds)
              : "its process " + ending;
  stop();
  return std::nullopt;
}

Value Worker::must_answer(const std::string& what, const Value& details) {
  std::optional<Value> reply = ask(what, details, 0);
  if (!reply) throw InputError(command_.label + ": " + loss_);
  return std::move(*reply);
}

}  // namespace layer_bench
