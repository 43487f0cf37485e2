# Parsing needs no speed, and optimising CLI11 would double the time of its compile.
add_library(layer_bench_flags OBJECT
  command_line.cpp command_table.cpp completion.cpp network_command_line.cpp
  regression_command_line.cpp report_command_line.cpp run_flags.cpp)
target_link_libraries(layer_bench_flags PRIVATE layer_bench_layers CLI11::CLI11)
target_compile_options(layer_bench_flags PRIVATE -O0)

# All but main, so that tests can link it.
add_library(layer_bench_cli STATIC
  ab_command.cpp advise_command.cpp baseline_command.cpp bench.cpp case_selection.cpp
  compare_command.cpp crew.cpp describe_command.cpp doctor_command.cpp gate.cpp history_command.cpp
  import_command.cpp inputs.cpp interruption.cpp lists.cpp merge_command.cpp network_sources.cpp
  output_kinds.cpp outputs.cpp piped_inputs.cpp plan_command.cpp profile_command.cpp report_command.cpp
  report_findings.cpp resumption.cpp run_command.cpp run_context.cpp run_output.cpp
  saved_tensors.cpp serving.cpp shard.cpp shipped_files.cpp stopping_flags.cpp stored_inputs.cpp sweep_file.cpp
  terminal.cpp verify_command.cpp versions.cpp workbench.cpp worker_command.cpp)
target_link_libraries(layer_bench_cli
  PUBLIC layer_bench_analysis layer_bench_importers PRIVATE layer_bench_flags)
target_compile_definitions(layer_bench_cli PRIVATE LAYER_BENCH_VERSION="${PROJECT_VERSION}")

add_executable(layer_bench main.cpp)
target_link_libraries(layer_bench PRIVATE layer_bench_cli)
add_dependencies(layer_bench layer_bench_backends)
