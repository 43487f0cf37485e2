#pragma once

#include <filesystem>
#include <string>
#include <vector>

// The files that this process has read. Each reader notes its own, so that no output can replace
// one, however the command came to it.
namespace layer_bench {

void note_input_file(const std::filesystem::path& path);

// As absolute paths.
std::vector<std::string> input_files();

}  // namespace layer_bench
