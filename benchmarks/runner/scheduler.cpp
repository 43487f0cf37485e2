#include "benchmarks/runner/scheduler.h"

#include <fmt/format.h>

#include <algorithm>
#include <random>
#include <thread>

#include "support/json.h"
#include "support/json_reader.h"

namespace layer_bench {
namespace {

Value message_from(const std::string& json) { return read_json(json, "a result").value; }

bool is_measured(const Value& result) { return result["outcome"] == name_of(Outcome::kMeasured); }

}  // namespace

Scheduler::Scheduler(const Manifest& offer, std::vector<Station> stations, Options options)
    : offer_(&offer),
      stations_(std::move(stations)),
      options_(std::move(options)),
      batch_of_case_(offer.cases.size()),
      progress_(offer.batches.size()),
      waiting_(offer.cases.size()) {
  for (std::size_t batch = 0; batch < offer.batches.size(); ++batch) {
    for (const std::size_t index : offer.batches[batch].cases) batch_of_case_.at(index) = batch;
    total_effort_ += repetitions_in_all() * static_cast<double>(offer.batches[batch].effort);
  }
}

std::size_t Scheduler::restore(const Value& entry) {
  const auto* batch = entry["batch"].as<std::int64_t>();
  const List& results = entry["results"].items();
  const auto is_of_case = [&](const Value& result, std::size_t index) {
    return result["layer"]["case"] == offer_->cases[index].name;
  };
  if (batch == nullptr || *batch < 0 || *batch >= std::ssize(progress_) ||
      progress_[*batch].repetitions == repetitions_in_all() ||
      !std::ranges::equal(results, offer_->batches[*batch].cases, is_of_case)) {
    throw InputError("it holds rows that this run does not have");
  }
  keep(*batch, results);
  return results.size();
}

RunMessages Scheduler::run(const TakeRow& display, const TakeRow& store) {
  if (options_.processes > 0 || stations_.size() > 1) measure_everything();
  std::vector<std::string> names;
  for (const ListedCase& each : offer_->cases) names.push_back(each.name);
  RunMessages messages;
  const auto next_and_note = [&](std::size_t index) {
    Measurement result = next_repetition(index);
    messages.add(index, names[index], result);
    return result;
  };
  RepetitionFlags flags = options_.flags;
  flags.repetitions = repetitions_in_all();
  run_benchmarks(names, flags, offer_->header.counters,
                 {.next_repetition = next_and_note, .display = display, .file = store});
  return messages;
}

int Scheduler::repetitions_in_all() const {
  return std::max(1, options_.processes) * options_.flags.repetitions;
}

Measurement Scheduler::next_repetition(std::size_t case_index) {
  std::list<std::string>& results = waiting_[case_index];
  if (results.empty()) measure(batch_of_case_[case_index], stations_.front());
  const Value result = message_from(results.front());
  results.pop_front();
  return result_from(result);
}

void Scheduler::measure_everything() {
  std::vector<std::vector<std::size_t>> shares(stations_.size());
  for (std::size_t batch = 0; const std::size_t station : spread(offer_->batches, shares.size())) {
    shares[station].push_back(batch++);
  }
  const auto work = [&](std::size_t station) {
    try {
      measure_share(stations_[station], shares[station]);
    } catch (const std::exception&) {
      const std::scoped_lock lock(mutex_);
      if (!failure_) failure_ = std::current_exception();
    }
    stations_[station].end_process();
  };
  {
    std::vector<std::jthread> others;
    for (std::size_t station = 1; station < shares.size(); ++station) {
      others.emplace_back(work, station);
    }
    work(0);
  }
  if (failure_) std::rethrow_exception(failure_);

  // Google Benchmark's statistics crash if one that was skipped comes before one that was not.
  for (std::list<std::string>& results : waiting_) {
    std::ranges::stable_partition(
        results, [](const std::string& json) { return is_measured(message_from(json)); });
  }
}

void Scheduler::measure_share(const Station& station, const std::vector<std::size_t>& batches) {
  for (int process = 1; process <= std::max(1, options_.processes); ++process) {
    std::vector<std::size_t> turns;
    for (const std::size_t batch : batches) {
      const int missing = (process * options_.flags.repetitions) - progress_[batch].repetitions;
      turns.insert(turns.end(), std::max(0, missing), batch);
    }
    if (options_.flags.random_interleaving) std::ranges::shuffle(turns, std::random_device());
    for (const std::size_t batch : turns) measure(batch, station);
    station.end_process();
  }
}

// As in Google Benchmark, every repetition makes as many launches as the first, and a case that
// failed or was skipped is not tried again. Each of several processes starts anew.
void Scheduler::measure(std::size_t batch, const Station& station) {
  std::unique_lock lock(mutex_);
  if (failure_) std::rethrow_exception(failure_);
  const std::vector<std::size_t>& cases = offer_->batches[batch].cases;
  const int process = progress_[batch].repetitions / options_.flags.repetitions;
  const bool has_runs = options_.processes > 0;
  RowsRequest request{.revisits = has_runs,
                      .is_brief = false,
                      .launches = has_runs ? 0 : progress_[batch].launches,
                      .digest = options_.digest};
  for (const std::size_t index : cases) {
    if (!unmeasured_.contains(index)) request.cases.push_back(offer_->cases[index].name);
  }
  const std::string run =
      has_runs ? fmt::format("process {} of {}: ", process + 1, options_.processes) : "";
  options_.show_progress(effort_done_ / total_effort_, run + offer_->cases[cases.front()].name);

  lock.unlock();
  std::vector<Measurement> rows;
  if (!request.cases.empty()) rows = station.rows(request);
  lock.lock();

  List results;
  for (auto row = rows.begin(); const std::size_t index : cases) {
    if (unmeasured_.contains(index)) {
      results.push_back(message_from(unmeasured_[index]));
      continue;
    }
    if (has_runs) row->layer.emplace_back("process", process);
    if (stations_.size() > 1) row->layer.emplace_back("device", station.device);
    results.push_back(as_message(*row++));
  }
  options_.record(Record{{"batch", batch}, {"results", results}});
  keep(batch, results);
}

void Scheduler::keep(std::size_t batch, const List& results) {
  BatchProgress& progress = progress_[batch];
  ++progress.repetitions;
  effort_done_ += static_cast<double>(offer_->batches[batch].effort);
  const bool has_more =
      options_.processes == 0 && progress.repetitions < options_.flags.repetitions;
  for (std::size_t i = 0; i < results.size(); ++i) {
    const std::size_t index = offer_->batches[batch].cases[i];
    waiting_[index].push_back(to_json(results[i]));
    if (!is_measured(results[i])) {
      if (has_more) unmeasured_[index] = waiting_[index].back();
    } else if (progress.launches == 0) {
      progress.launches = static_cast<std::int64_t>(results[i]["launches"].as_number().value_or(0));
    }
  }
}

}  // namespace layer_bench
