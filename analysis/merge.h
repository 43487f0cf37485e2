#pragma once

#include <span>
#include <string>
#include <vector>

#include "support/json_reader.h"

namespace layer_bench {

struct ShardFile {
  std::string origin;
  ParsedJson json;
};

struct MergedRun {
  Value file;  // as if one process had measured it all
  // A line for each shard that is missing, or that lacks cases. The context lists them too.
  std::vector<std::string> gaps;
};

// Throws InputError, with a line for each, if any file is a second of its shard, or of another run
// than most. The gaps are then in the message too.
MergedRun merge_shards(std::span<const ShardFile> files);

}  // namespace layer_bench
