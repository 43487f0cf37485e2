#include "layers/output_file.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <memory>
#include <random>
#include <system_error>

#include "layers/errors.h"

namespace layer_bench {
namespace {

namespace fs = std::filesystem;

void check(bool succeeded) {
  if (!succeeded) throw std::system_error(errno, std::generic_category());
}

void write_to(const fs::path& path, const char* mode, std::string_view contents) {
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path.c_str(), mode), std::fclose);
  check(file != nullptr);
  check(std::fwrite(contents.data(), 1, contents.size(), file.get()) == contents.size());
  check(std::fflush(file.get()) == 0);
  check(fsync(fileno(file.get())) == 0 || errno == EINVAL);  // a pipe has nothing to sync
}

// A new file beside the target, which is removed unless it takes the target's place.
class Draft {
 public:
  explicit Draft(const fs::path& target)
      : target_(target),
        path_(target.parent_path() / fmt::format(".layer_bench.{:x}", std::random_device()())) {}
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() { unlink(path_.c_str()); }

  void write(std::string_view contents) const { write_to(path_, "wx", contents); }
  void replace_target() const {
    if (fs::exists(target_)) fs::permissions(path_, fs::status(target_).permissions());
    fs::rename(path_, target_);
  }

 private:
  fs::path target_;
  fs::path path_;
};

// /dev/stdout may lead to a regular file, but one that the shell holds open.
bool is_stream(const fs::path& path) {
  const std::string name = path.lexically_normal();
  return fs::is_other(path) || name.starts_with("/dev/std") || name.starts_with("/dev/fd/") ||
         name.starts_with("/proc/");
}

std::string complaint(const fs::path& path, const std::system_error& error) {
  return fmt::format("cannot write {}: {}", path.string(), error.code().message());
}

}  // namespace

OutputFile::OutputFile(fs::path path) : path_(std::move(path)) {
  try {
    if (fs::is_directory(path_) || !path_.has_filename()) {
      throw std::system_error(std::make_error_code(std::errc::is_a_directory));
    }
    if (fs::exists(path_)) check(access(path_.c_str(), W_OK) == 0);
    if (is_stream(path_)) return;
    target_ = fs::weakly_canonical(fs::absolute(path_));
    Draft(target_).write("\n");
  } catch (const std::system_error& error) {
    throw InputError(complaint(path_, error));
  }
}

void OutputFile::write(std::string_view contents) const {
  try {
    if (target_.empty()) return write_to(path_, "a", contents);
    const Draft draft(target_);
    draft.write(contents);
    draft.replace_target();
  } catch (const std::system_error& error) {
    throw std::runtime_error(complaint(path_, error));
  }
}

}  // namespace layer_bench
