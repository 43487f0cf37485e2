#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "support/value.h"
#include "support/wall_clock.h"

namespace layer_bench {

// What a run has measured so far, kept beside its file until that is whole: see docs/long_runs.md.
// One process at a time may have it. Failures of the disk are std::runtime_error.
class Journal {
 public:
  static std::filesystem::path path_for(const std::filesystem::path& run_file);

  // Makes it if there is none, and changes nothing in it. Throws InputError if another run has it.
  explicit Journal(std::filesystem::path path);
  Journal(const Journal&) = delete;
  Journal& operator=(const Journal&) = delete;
  // One that was never begun is removed.
  ~Journal();

  const std::filesystem::path& path() const { return path_; }
  bool is_begun() const { return is_begun_; }
  bool has_entries() const { return has_entries_; }
  // Those of the run that began it. Throws InputError if it is no journal, or one of a later
  // format.
  Record settings() const;

  // One of these comes before the first `add`. The first moves any entries to that other path. The
  // second hands over each, up to the first that is cut off or damaged, and drops the rest.
  void begin(const Record& settings, const std::filesystem::path& path_for_old);
  void resume(const std::function<void(const Value&)>& take);

  void add(const Value& entry);
  // Once the run's file is whole.
  void discard() { is_begun_ = has_entries_ = false; }

 private:
  void open_and_lock();
  void append_line(const Value& value) const;
  void check(bool succeeded) const;

  std::filesystem::path path_;
  int descriptor_ = -1;
  bool is_begun_ = false;
  bool has_entries_ = false;
  WallClock since_sync_;
};

}  // namespace layer_bench
