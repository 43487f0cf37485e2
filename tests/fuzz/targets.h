#pragma once

#include <string>

namespace layer_bench::testing {

// Each takes any text as far as a command would. Only InputError may come out.
void read_expressions(const std::string& text);
void read_networks(const std::string& text);
void read_shape_tables(const std::string& bytes);
void read_tables(const std::string& text);
void read_shape_lists(const std::string& text);

}  // namespace layer_bench::testing
