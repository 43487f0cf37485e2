#pragma once

#include <cstdint>
#include <string>

namespace layer_bench {

enum class FileKind : std::uint8_t { kOnnx, kTrace, kConfig, kShapeList, kShapeTable, kOther };

// By its name and its first bytes. What is no regular file could not be read again, and is kOther.
FileKind kind_of_file(const std::string& path);

// A model's folder stands for its config.json.
std::string file_meant_by(const std::string& path);

// Without its folder and its endings: "model" for "out/model.json.gz".
std::string stem_of(const std::string& path);

}  // namespace layer_bench
