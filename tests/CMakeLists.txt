find_package(GTest 1.14 REQUIRED)
include(GoogleTest)

# The tests' own code needs no speed, and compiles much sooner without it.
add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-O0>)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 12)  # tests change often

add_library(layer_bench_test_support STATIC
  support/browser.cpp support/fake_device.cpp support/gpu_double.cpp support/json.cpp
  support/made_up_runs.cpp support/networks.cpp support/reports.cpp support/sample_layers.cpp
  support/scratch.cpp support/scripted_runs.cpp)
target_link_libraries(layer_bench_test_support
  PUBLIC layer_bench_benchmarks GTest::gtest_main PRIVATE nlohmann_json::nlohmann_json)
# Only one file gets these paths, so the others compile alike in every checkout.
set_property(SOURCE support/scratch.cpp PROPERTY COMPILE_DEFINITIONS
  LAYER_BENCH_SOURCE_DIR="${PROJECT_SOURCE_DIR}" LAYER_BENCH_BINARY_DIR="${PROJECT_BINARY_DIR}"
  LAYER_BENCH_CMAKE="${CMAKE_COMMAND}")

# add_tests(NAME SOURCES file... [LIBRARIES target...] [DISCOVERY options of gtest_discover_tests...])
function(add_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" "SOURCES;LIBRARIES;DISCOVERY")
  add_executable(${name} ${ARG_SOURCES})
  target_link_libraries(${name} PRIVATE ${ARG_LIBRARIES} layer_bench_test_support)
  add_dependencies(${name} layer_bench)
  # One slow test builds the whole product again, with CUDA 12.
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
    ${ARG_DISCOVERY} PROPERTIES TIMEOUT 1800 LABELS ${name})
endfunction()

add_subdirectory(fuzz)
add_subdirectory(${PROJECT_SOURCE_DIR}/docs/examples/kernels example_kernels)

add_tests(core_tests
  SOURCES
    benchmarks/output_check_test.cpp benchmarks/sampler_test.cpp benchmarks/sampling_test.cpp
    benchmarks/engines_test.cpp benchmarks/sweep_test.cpp benchmarks/graph/memory_plan_test.cpp
    analysis/advice/advisor_test.cpp analysis/advice/race_test.cpp layers/fusion_test.cpp
    layers/fusion_patterns_test.cpp layers/ops/data_ops_test.cpp layers/ops/decoder_ops_test.cpp
    cli/lists_test.cpp cli/sweep_file_test.cpp cli/usage_test.cpp
    counters/plugin_set_test.cpp counters/roofline_test.cpp counters/team_activity_test.cpp
    counters/prediction_test.cpp results/cliffs_test.cpp results/speedups_test.cpp
    layers/dtype_test.cpp layers/gpu_file_test.cpp layers/layout_test.cpp
    layers/machine_test.cpp layers/output_file_test.cpp
    layers/shipped_networks_test.cpp layers/statistics_test.cpp layers/text_test.cpp
    layers/text_file_test.cpp layers/yaml/frameworks_test.cpp layers/yaml/numbers_test.cpp
    layers/ops/cost_test.cpp layers/ops/general_ops_test.cpp layers/ops/model_ops_test.cpp
    layers/ops/op_table_test.cpp layers/ops/product_form_test.cpp layers/ops/reference_test.cpp
    layers/yaml/expression_test.cpp layers/yaml/mistakes_test.cpp layers/yaml/network_reader_test.cpp
    layers/yaml/spellings_test.cpp results/table_test.cpp results/writers_test.cpp
    benchmarks/case_groups_test.cpp cli/help_test.cpp fuzz/samples_test.cpp
    scripts/check_includes_test.cpp scripts/launcher_test.cpp
  LIBRARIES layer_bench_cli layer_bench_fuzz_targets OpenMP::OpenMP_CXX)

add_tests(regression_tests
  SOURCES
    analysis/regressions/across_test.cpp analysis/regressions/compare_runs_test.cpp
    analysis/regressions/check_test.cpp analysis/regressions/trend_test.cpp
    analysis/regressions/verdict_test.cpp analysis/regressions/layer_matching_test.cpp
    benchmarks/revisits_test.cpp
    cli/ab_test.cpp cli/compare_test.cpp cli/history_test.cpp
    analysis/regressions/like_layers_test.cpp analysis/regressions/network_gates_test.cpp
    results/totals_test.cpp results/case_time_test.cpp results/run_reader_test.cpp
  LIBRARIES layer_bench_analysis)

add_tests(report_tests
  SOURCES
    analysis/advice/counter_findings_test.cpp
    importers/published_profiles_test.cpp importers/pytorch_test.cpp importers/shape_list_test.cpp
    importers/shape_table_test.cpp importers/spreadsheet_test.cpp importers/xsp_test.cpp
    results/report/page_test.cpp results/report/tables_test.cpp
  LIBRARIES layer_bench_importers)

add_executable(page_speed studies/page_speed.cpp)
target_link_libraries(page_speed PRIVATE layer_bench_test_support)
add_dependencies(page_speed layer_bench)

if(LAYER_BENCH_CPU)
  find_package(hwy CONFIG REQUIRED)
  add_tests(cpu_tests
    SOURCES
      benchmarks/graph/checked_pass_test.cpp cli/check_command_test.cpp cli/profile_test.cpp
      cli/counter_options_test.cpp cli/hard_cases_test.cpp cli/report_test.cpp cli/run_test.cpp
      cli/terminal_test.cpp cli/user_kernels_test.cpp cli/workers_test.cpp counters/cpu_counters_test.cpp
      layers/cpu/cpu_device_test.cpp
      cli/faults_test.cpp cli/limits_test.cpp cli/outputs_test.cpp cli/resume_test.cpp cli/shards_test.cpp
      scripts/install_test.cpp scripts/slurm_test.cpp
    LIBRARIES layer_bench_host hwy::hwy)
  add_library(plugin_v1 MODULE fixtures/plugin_v1.c)
  add_dependencies(cpu_tests plugin_v1)

  add_library(planted_slowdown MODULE studies/planted_slowdown.cpp)
  find_package(dnnl CONFIG REQUIRED)
  target_include_directories(planted_slowdown PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(planted_slowdown PRIVATE DNNL::dnnl ${CMAKE_DL_LIBS})
  target_compile_options(planted_slowdown PRIVATE -O2)
  add_dependencies(cpu_tests planted_slowdown)

  add_library(planted_kernels MODULE studies/planted_kernels.cpp)
  target_link_libraries(planted_kernels PRIVATE layer_bench_kernel)
  add_library(library_kernel MODULE studies/library_kernel.cpp)
  target_link_libraries(library_kernel PRIVATE layer_bench_benchmarks layer_bench_cpu_planner)
  target_compile_options(library_kernel PRIVATE -O2)
  add_dependencies(cpu_tests planted_kernels library_kernel softmax)

  foreach(suite IN ITEMS Python SlowPython)
    add_test(NAME ${suite}.Package
      COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/python/run.sh ${suite} ${PROJECT_BINARY_DIR})
    set_tests_properties(${suite}.Package PROPERTIES TIMEOUT 3600 LABELS python_tests)
  endforeach()

  add_executable(harness_bias studies/harness_bias.cpp)
  target_link_libraries(harness_bias PRIVATE layer_bench_benchmarks layer_bench_cpu_planner)
  target_compile_options(harness_bias PRIVATE -O2)
  add_dependencies(harness_bias layer_bench_backends)
endif()

if(LAYER_BENCH_CPU AND LAYER_BENCH_ONNX)
  find_package(ONNX CONFIG REQUIRED)
  add_tests(model_tests
    SOURCES
      cli/verify_test.cpp importers/onnx_test.cpp importers/onnx_weights_test.cpp
      importers/onnx_ops_test.cpp importers/onnx_sizes_test.cpp importers/model_config_test.cpp
      importers/trace_test.cpp importers/trace_accounting_test.cpp support/onnx_files.cpp
      docs/commands_test.cpp docs/links_test.cpp docs/pages.cpp docs/reference_test.cpp
    LIBRARIES layer_bench_importers ONNX::onnx ONNX::onnx_proto protobuf::libprotobuf)
endif()

if(LAYER_BENCH_CUDA)
  add_subdirectory(doubles)
  add_subdirectory(layers/cuda)

  add_executable(copy_times studies/copy_times.cpp)
  target_link_libraries(copy_times PRIVATE layer_bench_benchmarks CUDA::cudart)
  set_property(TARGET copy_times PROPERTY INSTALL_RPATH ${program_rpath})
  install(TARGETS copy_times RUNTIME DESTINATION bin COMPONENT gpu_check EXCLUDE_FROM_ALL)
  install(TARGETS relu LIBRARY DESTINATION lib COMPONENT gpu_check EXCLUDE_FROM_ALL)
  add_dependencies(copy_times layer_bench relu)
endif()

if(TARGET CUDA::cupti)
  add_tests(cupti_tests
    SOURCES
      counters/cupti/captured_records_test.cpp counters/cupti/cupti_plugin_test.cpp
      counters/cupti/metric_recipe_test.cpp
    LIBRARIES layer_bench_cupti_host)
  add_dependencies(cupti_tests gpu_double)
endif()
