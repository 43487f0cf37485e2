#include "results/io/journal.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <fstream>
#include <limits>
#include <system_error>
#include <utility>

#include "results/io/run_file.h"
#include "support/errors.h"
#include "support/json.h"

namespace layer_bench {
namespace {

namespace fs = std::filesystem;

constexpr int kJournalVersion = 1;
constexpr auto kFormatKey = "layer_bench_journal";

// Unknown unless a whole line of JSON comes next.
Value next_line(std::istream& file) {
  std::string line;
  if (!std::getline(file, line) || file.eof()) return {};
  try {
    ParsedJson parsed = read_json(line, "");
    return parsed.was_cut_off ? Value() : std::move(parsed.value);
  } catch (const InputError&) {
    return {};
  }
}

bool has_second_line(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  file.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
  return file.peek() != EOF;
}

}  // namespace

fs::path Journal::path_for(const fs::path& run_file) { return run_file.string() + ".journal"; }

Journal::Journal(fs::path path) : path_(std::move(path)) {
  open_and_lock();
  is_begun_ = fs::file_size(path_) > 0;
  has_entries_ = has_second_line(path_);
}

Journal::~Journal() {
  if (!is_begun_) unlink(path_.c_str());
  close(descriptor_);
}

// The lock ends with its process. Some clusters' file systems have no locks, and do without.
void Journal::open_and_lock() {
  for (struct stat status{}; status.st_nlink == 0;) {  // its last owner may have just removed it
    if (descriptor_ >= 0) close(descriptor_);
    descriptor_ = open(path_.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
    if (descriptor_ < 0) {
      throw InputError(fmt::format("cannot write {}: {}", path_.string(),
                                   std::generic_category().message(errno)));
    }
    if (flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
      close(std::exchange(descriptor_, -1));
      throw InputError(fmt::format(
          "another run is writing {}; each run and each shard needs a --benchmark_out of its own",
          path_.string()));
    }
    check(fstat(descriptor_, &status) == 0);
  }
}

Record Journal::settings() const {
  std::ifstream file(path_, std::ios::binary);
  const Value head = next_line(file);
  if (head[kFormatKey].is_unknown()) {
    throw InputError(path_.string() + ":1: not a journal of layer_bench's, or a damaged one");
  }
  expect_readable_format(path_.string() + ": the journal", head[kFormatKey], kJournalVersion);
  return head["settings"].fields();
}

void Journal::begin(const Record& settings, const fs::path& path_for_old) {
  if (has_entries_) {
    check(rename(path_.c_str(), path_for_old.c_str()) == 0);
    open_and_lock();
    has_entries_ = false;
  }
  check(ftruncate(descriptor_, 0) == 0);
  append_line(Record{{kFormatKey, kJournalVersion}, {"settings", settings}});
  is_begun_ = true;
}

void Journal::resume(const std::function<void(const Value&)>& take) {
  std::ifstream file(path_, std::ios::binary);
  next_line(file);
  std::streamoff whole_bytes = file.tellg();
  for (Value entry; !(entry = next_line(file)).is_unknown(); whole_bytes = file.tellg()) {
    take(entry);
  }
  check(ftruncate(descriptor_, whole_bytes) == 0);
}

// What is written outlives the process. Only a sync makes it outlive the machine, and that is slow.
void Journal::add(const Value& entry) {
  constexpr double kSecondsBetweenSyncs = 5;
  append_line(entry);
  has_entries_ = true;
  if (since_sync_.seconds() < kSecondsBetweenSyncs) return;
  check(fdatasync(descriptor_) == 0);
  since_sync_ = {};
}

void Journal::append_line(const Value& value) const {
  const std::string line = to_json(value) + '\n';
  for (std::string_view rest = line; !rest.empty();) {
    const ssize_t count = write(descriptor_, rest.data(), rest.size());
    check(count > 0);
    rest.remove_prefix(count);
  }
}

void Journal::check(bool succeeded) const {
  if (succeeded) return;
  throw std::system_error(errno, std::generic_category(), "cannot write " + path_.string());
}

}  // namespace layer_bench
