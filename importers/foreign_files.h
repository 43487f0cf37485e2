#pragma once

#include <string>

#include "support/errors.h"

// Files that people bring and that layer_bench does not read, such as a workbook or a library's
// log.
namespace layer_bench {

// Throws InputError, with what to give in its place, if the file is one of those.
void refuse_foreign_file(const std::string& path);

// Runs `read`. If that refuses the file, and the file is foreign, the error says so instead. A file
// that can be read is never examined, since a log may hold a table that is wanted.
auto explaining_foreign_file(const std::string& path, const auto& read) -> decltype(read()) {
  try {
    return read();
  } catch (const InputError&) {
    refuse_foreign_file(path);
    throw;
  }
}

// Throws InputError if the file's name shows that it was never meant as YAML.
void refuse_unless_yaml(const std::string& path, const std::string& what);

// For an option that takes only YAML, such as "a sweep". YAML's own complaint would mislead about a
// table or a trace.
auto explaining_yaml_file(const std::string& path, const std::string& what, const auto& read)
    -> decltype(read()) {
  try {
    return read();
  } catch (const InputError& error) {
    refuse_foreign_file(path);
    if (std::string_view(error.what()).find("not valid YAML") != std::string_view::npos) {
      refuse_unless_yaml(path, what);
    }
    throw;
  }
}

}  // namespace layer_bench
