#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "cli/options.h"
#include "support/errors.h"
#include "support/terminal.h"

namespace layer_bench {

// It prints any error.
ExitStatus run_program(const std::vector<std::string>& words);

// Each throws InputError for bad usage or input.
ExitStatus run_command_line(const std::vector<std::string>& words);
ExitStatus run_command(const RunOptions& options);
ExitStatus profile_command(RunOptions options);
ExitStatus advise_command(AdviseOptions options);
ExitStatus describe_command(const DescribeOptions& options);
ExitStatus plan_command(const PlanOptions& options);
ExitStatus verify_command(const VerifyOptions& options);
ExitStatus doctor_command(const DoctorOptions& options);
ExitStatus report_command(const ReportOptions& options);
ExitStatus import_command(const ImportOptions& options);
ExitStatus merge_command(const MergeOptions& options);
ExitStatus compare_command(const CompareOptions& options);
ExitStatus ab_command(const AbOptions& options);
ExitStatus check_command(const CheckOptions& options);
ExitStatus baseline_save_command(const BaselineOptions& options);
ExitStatus baseline_update_command(BaselineOptions options);
ExitStatus history_page_command(const HistoryOptions& options);
ExitStatus history_add_command(const HistoryOptions& options);
ExitStatus history_remove_command(const HistoryOptions& options);
ExitStatus history_list_command(const HistoryOptions& options);
ExitStatus history_show_command(const HistoryOptions& options);
ExitStatus history_check_command(const HistoryOptions& options);
ExitStatus history_export_command(HistoryOptions options);

}  // namespace layer_bench
