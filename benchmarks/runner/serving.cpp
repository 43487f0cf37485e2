#include "benchmarks/runner/serving.h"

#include <iostream>
#include <sstream>

#include "benchmarks/runner/worker.h"
#include "support/json.h"
#include "support/json_reader.h"

namespace layer_bench {

ExitStatus serve(bool is_own_worker, const std::function<RequestHandler(ParentLink&)>& start) {
  ParentLink parent(is_own_worker);
  try {
    const RequestHandler answer = start(parent);
    std::string reply = to_json(Record{{kWorkerGreeting, kWorkerProtocol}});
    while (const std::optional<std::string> line = parent.exchange(reply)) {
      const Value request = read_json(*line, "a worker's request").value;
      reply = to_json(answer(request["ask"].text(), request["about"]));
    }
    return kFine;
  } catch (const std::exception& error) {
    if (!is_own_worker) throw;
    const bool is_bad_input = dynamic_cast<const InputError*>(&error) != nullptr;
    parent.tell(to_json(Record{{"error", error.what()}, {"is_bad_input", is_bad_input}}));
    return kFailure;
  }
}

ExitStatus run_in_worker(const std::vector<std::string>& words, bool is_worker,
                         const std::function<ExitStatus(std::ostream&)>& command) {
  if (is_worker) {
    return serve(true, [&](ParentLink& /*parent*/) {
      return [&](const std::string& /*what*/, const Value& /*details*/) -> Value {
        std::ostringstream out;
        const int status = command(out);
        return Record{{"status", status}, {"out", out.str()}};
      };
    });
  }
  const Value reply = Worker(WorkerCommand::of_self(words, "as_given", 0)).must_answer("run", {});
  std::cout << reply["out"].text();
  return static_cast<ExitStatus>(reply["status"].as_number().value_or(kFailure));
}

}  // namespace layer_bench
