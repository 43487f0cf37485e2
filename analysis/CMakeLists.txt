add_library(layer_bench_analysis STATIC
  checkup.cpp merge.cpp plan.cpp
  advice/advice.cpp advice/advice_text.cpp advice/advisor.cpp advice/contender.cpp
  advice/counter_findings.cpp advice/padded_channels.cpp advice/race.cpp
  regressions/ab.cpp regressions/ab_side.cpp regressions/case_settings.cpp regressions/causes.cpp
  regressions/compare_plans.cpp regressions/compare_runs.cpp regressions/comparison.cpp
  regressions/comparison_report.cpp regressions/history_check.cpp regressions/history_page.cpp
  regressions/history_series.cpp regressions/history_tables.cpp regressions/junit.cpp regressions/paired_evidence.cpp
  regressions/pairing.cpp regressions/removed_layers.cpp regressions/segments.cpp
  regressions/stored_noise.cpp regressions/thresholds.cpp regressions/trend.cpp
  regressions/verdict.cpp)
target_include_directories(layer_bench_analysis SYSTEM PRIVATE ${BOOST_INCLUDE_DIR})
target_link_libraries(layer_bench_analysis PUBLIC layer_bench_benchmarks PRIVATE OpenMP::OpenMP_CXX)
