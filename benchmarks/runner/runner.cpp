#include "benchmarks/runner/runner.h"

#include <fmt/format.h>

#include <algorithm>
#include <random>
#include <thread>

#include "support/json.h"

namespace layer_bench {

Runner::Runner(const Manifest& manifest, std::vector<Executor*> executors, Options options)
    : manifest_(manifest),
      executors_(std::move(executors)),
      options_(std::move(options)),
      progress_(manifest.cases.size()),
      waiting_(manifest.cases.size()) {
  for (const CaseGroup& group : manifest.groups) {
    const auto effort = static_cast<double>(group.effort);
    total_effort_ += repetitions_in_all() * effort;
    for (const std::size_t index : group.cases) {
      progress_[index].effort = effort / static_cast<double>(group.cases.size());
    }
  }
}

// By the cases' names, since the run that wrote it may have had other groups.
std::size_t Runner::restore(const Value& entry) {
  for (std::size_t i = indices_.size(); i < manifest_.cases.size(); ++i) {
    indices_.emplace(manifest_.cases[i].name, i);
  }
  const List& results = entry["results"].items();
  if (results.empty()) throw InputError("it holds no rows");
  for (const Value& result : results) {
    const auto found = indices_.find(result["layer"]["case"].text());
    if (found == indices_.end() || progress_[found->second].repetitions == repetitions_in_all()) {
      throw InputError("it holds rows that this run does not have");
    }
    keep(found->second, result);
  }
  return results.size();
}

RunMessages Runner::run(RowSink& sink) {
  RepetitionFlags flags = options_.flags;
  flags.repetitions = repetitions_in_all();
  initialize_google_benchmark(flags);
  report_complete_cases(sink);

  std::vector<std::vector<std::size_t>> shares(executors_.size());
  for (std::size_t group = 0; const std::size_t share : spread(manifest_.groups, shares.size())) {
    shares[share].push_back(group++);
  }
  const auto work = [&](std::size_t share) {
    try {
      measure_share(*executors_[share], shares[share], sink);
    } catch (const std::exception&) {
      const std::scoped_lock lock(mutex_);
      if (!failure_) failure_ = std::current_exception();
    }
    executors_[share]->stop();
  };
  {
    std::vector<std::jthread> others;
    for (std::size_t share = 1; share < shares.size(); ++share) others.emplace_back(work, share);
    work(0);
  }
  if (failure_) std::rethrow_exception(failure_);
  return std::move(messages_);
}

int Runner::repetitions_done(std::size_t group) const {
  int least = repetitions_in_all();
  for (const std::size_t index : manifest_.groups[group].cases) {
    least = std::min(least, progress_[index].repetitions);
  }
  return least;
}

void Runner::measure_share(Executor& executor, const std::vector<std::size_t>& groups,
                           RowSink& sink) {
  for (int process = 1; process <= std::max(1, options_.processes); ++process) {
    std::vector<std::size_t> turns;
    for (const std::size_t group : groups) {
      const int missing = (process * options_.flags.repetitions) - repetitions_done(group);
      turns.insert(turns.end(), std::max(0, missing), group);
    }
    if (options_.flags.random_interleaving) std::ranges::shuffle(turns, std::random_device());
    for (const std::size_t group : turns) measure(group, executor, sink);
    executor.stop();
  }
}

// As in Google Benchmark, every repetition makes as many launches as the first, and a case that
// failed or was skipped is not tried again. Each of several processes starts anew.
void Runner::measure(std::size_t group, Executor& executor, RowSink& sink) {
  std::unique_lock lock(mutex_);
  if (failure_) std::rethrow_exception(failure_);
  const int done = repetitions_done(group);
  std::vector<std::size_t> cases = manifest_.groups[group].cases;
  std::erase_if(cases, [&](std::size_t index) { return progress_[index].repetitions > done; });
  const int process = done / options_.flags.repetitions;
  const bool has_runs = options_.processes > 0;
  RowsRequest request{.revisits = has_runs || options_.flags.repetitions == 1,
                      .brief = false,
                      .digest = value_of(manifest_.context, "settings")["cases"].text()};
  for (const std::size_t index : cases) {
    if (!unmeasured_.contains(index)) request.cases.push_back(manifest_.cases[index].name);
    if (!has_runs && request.launches == 0) request.launches = progress_[index].launches;
  }
  const std::string run =
      has_runs ? fmt::format("process {} of {}: ", process + 1, options_.processes) : "";
  sink.show_progress(effort_done_ / total_effort_, run + manifest_.cases[cases.front()].name);

  lock.unlock();
  std::vector<Measurement> measured;
  if (!request.cases.empty()) measured = executor.rows(request);
  lock.lock();

  List results;
  for (auto next = measured.begin(); const std::size_t index : cases) {
    if (unmeasured_.contains(index)) {
      results.push_back(unmeasured_[index]);
      continue;
    }
    if (has_runs) next->layer.process = process;
    if (executors_.size() > 1) next->layer.device = executor.device;
    results.push_back(as_message(*next++));
  }
  if (options_.journal != nullptr) {
    options_.journal->add(Record{{"batch", group}, {"results", results}});
  }
  for (std::size_t i = 0; i < cases.size(); ++i) keep(cases[i], results[i]);
  report_complete_cases(sink);
}

void Runner::keep(std::size_t index, const Value& result) {
  CaseProgress& progress = progress_[index];
  ++progress.repetitions;
  effort_done_ += progress.effort;
  waiting_[index].push_back(to_json(result));
  if (result["outcome"] != name_of(Outcome::kMeasured)) {
    if (options_.processes == 0 && progress.repetitions < options_.flags.repetitions) {
      unmeasured_[index] = result;
    }
  } else if (progress.launches == 0) {
    progress.launches = static_cast<std::int64_t>(result["launches"].as_number().value_or(0));
  }
}

void Runner::report_complete_cases(RowSink& sink) {
  while (cases_reported_ < waiting_.size() &&
         std::ssize(waiting_[cases_reported_]) == repetitions_in_all()) {
    const std::size_t index = cases_reported_++;
    const std::string& name = manifest_.cases[index].name;
    std::vector<Measurement> repetitions;
    for (const std::string& json : std::exchange(waiting_[index], std::vector<std::string>())) {
      messages_.add(index, name,
                    repetitions.emplace_back(measurement_from(read_json(json, name).value)));
    }
    unmeasured_.erase(index);
    report_case(name, index, std::move(repetitions), manifest_.units, sink);
  }
}

}  // namespace layer_bench
