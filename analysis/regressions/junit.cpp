#include "analysis/regressions/junit.h"

#include <fmt/format.h>

#include "analysis/regressions/causes.h"
#include "analysis/regressions/comparison_report.h"
#include "results/figures.h"

namespace layer_bench {
namespace {

// XML cannot hold control characters at all.
std::string escaped(std::string text) {
  text = on_one_line(text);
  for (const auto& [from, to] :
       {std::pair{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}}) {
    text = replace_all(text, from, to);
  }
  return text;
}

std::string message_of(const ComparedCase& each) {
  std::vector<std::string> parts{name_of(each.verdict)};
  if (each.judgement && each.old_seconds && each.new_seconds) {
    parts.push_back(fmt::format("{} -> {}, {}", time_text(*each.old_seconds),
                                time_text(*each.new_seconds), change_and_interval(each)));
  }
  parts.insert(parts.end(), each.causes.begin(), each.causes.end());
  return escaped(join(parts, "; "));
}

std::string test_case(const std::string& group, const std::string& name, double seconds,
                      const std::string& body) {
  return fmt::format("    <testcase classname=\"{}\" name=\"{}\" time=\"{:.9f}\">{}</testcase>\n",
                     escaped(group), escaped(name), seconds, body);
}

}  // namespace

std::string junit_xml(const Comparison& comparison) {
  std::string tests;
  std::size_t failures = 0;
  std::size_t skipped = comparison.never_measured.size();
  for (const ComparedCase& each : comparison.cases) {
    const std::string message = message_of(each);
    std::string body = fmt::format("<system-out>{}</system-out>", message);
    if (comparison.fails(each)) {
      ++failures;
      body = fmt::format(R"(<failure type="{0}" message="{1}">{1}</failure>)",
                         name_of(each.verdict), message);
    } else if (each.verdict != Verdict::kSame && !is_change(each.verdict)) {
      ++skipped;
      body = fmt::format(R"(<skipped message="{}"/>)", message);
    }
    tests += test_case(each.variant.empty() ? "layer_bench" : each.variant, each.name,
                       each.new_seconds.value_or(0), body);
  }
  for (const auto& [name, why] : comparison.never_measured) {
    tests += test_case("layer_bench", name, 0,
                       fmt::format(R"(<skipped message="{}"/>)", escaped(why.text())));
  }
  std::size_t count = comparison.cases.size() + comparison.never_measured.size();
  for (const NetworkChange& each : comparison.networks) {
    if (!comparison.is_gate() || each.verdict != Verdict::kRegressed) continue;
    const std::string message =
        escaped("regressed; " + change_text(each.sum.ratio) + "; " + join(each.causes, "; "));
    tests +=
        test_case(each.variant, "total", each.sum.new_seconds,
                  fmt::format(R"(<failure type="regressed" message="{0}">{0}</failure>)", message));
    ++count;
    ++failures;
  }
  if (comparison.fails() && failures == 0) {
    tests += test_case("layer_bench", "comparison", 0,
                       R"(<failure type="failed" message="no case ran on both sides"/>)");
    ++count;
    ++failures;
  }
  const std::string totals =
      fmt::format(R"(name="layer_bench" tests="{}" failures="{}" errors="0")", count, failures);
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {0}>\n"
      "  <testsuite {0} skipped=\"{1}\">\n{2}  </testsuite>\n</testsuites>\n",
      totals, skipped, tests);
}

}  // namespace layer_bench
