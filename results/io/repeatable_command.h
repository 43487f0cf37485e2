#pragma once

#include <string>
#include <vector>

#include "support/value.h"

// The command line that a run's context or a baseline's header stores.
namespace layer_bench {

// `arguments`, for programs, and `command`, the same as a shell takes it.
Record command_fields(const std::vector<std::string>& arguments);

// Empty if the fields hold no command.
std::vector<std::string> stored_arguments(const Value& fields);

// Without --resume, --force and the options about output, so that nobody who repeats the command
// replaces the run itself; and without that further option, which takes a value.
std::vector<std::string> repeatable_words(const std::vector<std::string>& arguments,
                                          const std::string& also);

}  // namespace layer_bench
