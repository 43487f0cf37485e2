#pragma once

#include <string>

#include "layers/errors.h"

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

}  // namespace layer_bench
