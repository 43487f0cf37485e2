#pragma once

#include <string>
#include <vector>

#include "results/run.h"

namespace layer_bench {

// The run that one process would have made. Its context lists under `gaps` each shard that is
// missing or lacks cases. Throws InputError, with a line for each, if any run is a second of its
// shard, or of another run than most. The gaps are then in the message too.
Run merge_shards(std::vector<Run> files);

}  // namespace layer_bench
