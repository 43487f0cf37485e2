#include "benchmarks/runner/worker.h"

#include <fmt/format.h>

#include <algorithm>
#include <iostream>

#include "results/io/run_file.h"
#include "support/compression.h"
#include "support/fields.h"
#include "support/json.h"
#include "support/wall_clock.h"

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

// The flag must come before a "--", which ends the options.
WorkerCommand WorkerCommand::of_self(std::vector<std::string> words, const std::string& device,
                                     double patience_seconds) {
  words.insert(std::ranges::find(words, "--"), fmt::format("{}={}", kOwnWorkerFlag, device));
  return {.label = "the worker",
          .program = "/proc/self/exe",
          .words = std::move(words),
          .patience_seconds = patience_seconds,
          .is_own = true};
}

Manifest Worker::manifest() {
  auto manifest = from_value<Manifest>(must_answer("offer", {}));
  std::ranges::move(std::exchange(told_variants_, {}), std::back_inserter(manifest.variants));
  return manifest;
}

Identity Worker::identify(const std::vector<std::string>& further_variables) {
  return from_value<Identity>(must_answer("identity", further_variables));
}

std::vector<Measurement> Worker::rows(const RowsRequest& request) {
  if (command_.restarts_always) stop();
  const bool is_fresh = !has_measured_;
  const std::size_t known_faults = faulty_engines_.size();
  RowsRequest rest = request;
  rest.faulty_engines = faulty_engines_;
  SomeResults results = try_rows(rest);
  for (const Places& part : parts_to_retry(results)) {
    if (is_fresh && part.size() == request.cases.size() && faulty_engines_.size() == known_faults) {
      fail("its process ran none of its cases");
    }
    rest.cases.clear();
    for (const std::size_t place : part) rest.cases.push_back(request.cases[place]);
    for (auto place = part.begin(); Measurement& result : rows(rest)) {
      results[*place++] = std::move(result);
    }
  }
  std::vector<Measurement> all;
  for (std::optional<Measurement>& result : results) {
    if (result) all.push_back(std::move(*result));
  }
  return all;
}

// The cases at work go first and alone, since others may have harmed their process. Those that it
// had begun go apart from the rest, so that each further fault does not set them up again.
std::vector<Worker::Places> Worker::parts_to_retry(const SomeResults& results) const {
  Places suspects;
  Places begun;
  Places others;
  for (std::size_t place = 0; place < results.size(); ++place) {
    if (results[place]) continue;
    if (std::ranges::count(at_work_, place) != 0) {
      suspects.push_back(place);
    } else {
      (begun_.contains(place) ? begun : others).push_back(place);
    }
  }
  std::vector<Places> parts{suspects, begun, others};
  std::erase_if(parts, [](const Places& part) { return part.empty(); });
  return parts;
}

// None for each case that another's fault kept from running, or may have.
Worker::SomeResults Worker::try_rows(const RowsRequest& request) {
  const bool is_fresh = !has_measured_;
  const std::optional<Value> reply = ask("rows", to_value(request), command_.patience_seconds);
  const bool was_alone = is_fresh && begun_.size() == at_work_.size();
  if (!reply && (was_alone || replies_.has_timed_out())) return rows_of_loss(request);
  if (!reply) {
    const std::size_t place = at_work_.empty() ? 0 : at_work_.front();
    std::cerr << fmt::format("\nlayer_bench: warning: {}: {}; a fresh one tries {} again\n",
                             command_.label, loss_, request.cases.at(place));
    return SomeResults(request.cases.size());
  }

  has_measured_ = true;
  SomeResults results;
  for (const Value& row : reply->items()) {
    Measurement result = measurement_from(row);
    append(faulty_engines_, result.faulty_engines);
    results.emplace_back();
    if (result.was_not_run == true) {
      stop();
    } else {
      results.back() = std::move(result);
    }
  }
  if (results.size() != request.cases.size()) fail("its process gave the wrong number of rows");
  return results;
}

Worker::SomeResults Worker::rows_of_loss(const RowsRequest& request) {
  const Measurement failure{.outcome = Outcome::kFailed, .message = loss_};
  const std::vector<std::size_t> at_fault = at_work_;
  const std::set<std::size_t> begun = begun_;
  const List layers = layers_of(request);
  begun_ = begun;
  SomeResults results(request.cases.size());
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (!at_fault.empty() && std::ranges::count(at_fault, i) == 0) continue;
    Measurement& result = results[i].emplace(failure);
    if (i < layers.size()) result.layer = layer_from(layers[i]);
    result.layer.case_name = request.cases[i];
    result.layer.verified = false;
  }
  return results;
}

// Asking a fresh process takes a moment. If the whole job is being ended, this one has gone by then
// too, and no case is blamed. If none can start, the next request says why, after the error row.
List Worker::layers_of(const RowsRequest& request) {
  try {
    return command_.is_own ? must_answer("layers", to_value(request)).items() : List();
  } catch (const std::runtime_error&) {
    stop();
    return {};
  }
}

TimeSlice Worker::slice(const std::string& case_name) {
  const std::optional<Value> reply = ask("slice", case_name, command_.patience_seconds);
  TimeSlice slice = reply ? from_value<TimeSlice>(*reply)
                          : TimeSlice{.outcome = Outcome::kFailed, .message = loss_};
  if (slice.outcome == Outcome::kFailed) stop();
  return slice;
}

// Without the program, which only calls them: our own kernels are in the backend's library.
std::string Worker::library_checksum() {
  if (!has_measured_) return "";  // a fresh process has yet to load some
  Record files = identify({}).files;
  std::ranges::sort(files, {}, &Record::value_type::first);
  std::uint32_t sum = 0;
  for (const auto& [name, file] : files) {
    if (name != "program") sum = checksum(file["checksum"].text(), sum);
  }
  return fmt::format("{:08x}", sum);
}

void Worker::stop() {
  process_.reset();
  has_measured_ = false;
}

// The first may build or plan for as long as it wants. A later one may meet a device that hangs.
void Worker::start() {
  constexpr double kSpareSeconds = 600;
  const bool has_limit = command_.patience_seconds > 0 && start_seconds_ > 0;
  const double patience_seconds = has_limit ? kSpareSeconds + (4 * start_seconds_) : 0;
  const WallClock clock;
  std::vector<std::string> added;
  if (start_seconds_ > 0) added.push_back(fmt::format("{}=1", kRestartVariable));
  process_ =
      std::make_unique<ChildProcess>(command_.program, command_.words, command_.is_own, added);
  replies_ = LineReader(process_->socket());
  const std::string greeting_start = fmt::format(R"({{"{}":)", kWorkerGreeting);
  while (const std::optional<std::string> line = replies_.next(patience_seconds)) {
    if (const std::size_t at = line->find(greeting_start); at != std::string::npos) {
      expect_readable_format(command_.label + ": the worker's protocol",
                             read_message(line->substr(at))[kWorkerGreeting], kWorkerProtocol);
      start_seconds_ = clock.seconds();
      return;
    }
    if (line->starts_with(R"({"error":)")) read_message(*line);
    std::cerr << *line << '\n';  // from a script around it
  }
  fail(fmt::format("the command {} before it could measure anything{}",
                   replies_.has_timed_out() ? "hung" : process_->finish(),
                   command_.is_own ? "" : kShellHint));
}

Value Worker::read_message(const std::string& line) const {
  Value message = read_json(line, command_.label).value;
  if (message["is_bad_input"].is_unknown()) return message;
  if (message["is_bad_input"] == true) throw InputError(message["error"].text());
  throw std::runtime_error(message["error"].text());
}

std::optional<Value> Worker::ask(const std::string& what, const Value& details,
                                 double patience_seconds) {
  if (!process_) start();
  at_work_.clear();
  begun_.clear();
  if (write_line(process_->socket(), to_json(Record{{"ask", what}, {"about", details}}))) {
    while (const std::optional<std::string> line = replies_.next(patience_seconds)) {
      Value message = read_message(*line);
      if (!message["variant"].is_unknown()) {
        told_variants_.push_back(from_value<Variant>(message["variant"]));
      } else if (read_into(at_work_, message["at"])) {
        begun_.insert(at_work_.begin(), at_work_.end());
      } else {
        return message;
      }
    }
  }
  if (replies_.has_timed_out()) {
    if (command_.is_own) process_->kill_now();  // a shell would leave its child running
    loss_ = fmt::format("timed out: its process gave no answer in {:g} s{}", patience_seconds,
                        command_.is_own ? "; --case-timeout allows more" : "");
  } else {
    loss_ = "its process " + process_->finish();
  }
  stop();
  return std::nullopt;
}

Value Worker::must_answer(const std::string& what, const Value& details) {
  std::optional<Value> reply = ask(what, details, 0);
  if (!reply) fail(loss_);
  return std::move(*reply);
}

// Any other worker's command line is the user's.
void Worker::fail(const std::string& cause) const {
  if (command_.is_own) throw std::runtime_error(command_.label + ": " + cause);
  throw InputError(command_.label + ": " + cause);
}

}  // namespace layer_bench
