#include "support/output_file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>
#include <zlib.h>

#include <cerrno>
#include <memory>
#include <random>
#include <system_error>

#include "support/errors.h"
#include "support/text.h"

namespace layer_bench {
namespace {

namespace fs = std::filesystem;

void check(bool succeeded) {
  if (!succeeded) throw std::system_error(errno, std::generic_category());
}

// /dev/stdout may lead to a regular file, but one that the shell holds open.
bool is_stream(const fs::path& path) {
  const std::string name = path.lexically_normal();
  return fs::is_other(path) || name.starts_with("/dev/std") || name.starts_with("/dev/fd/") ||
         name.starts_with("/proc/");
}

// Runs `work`, and puts the path into a complaint of the system's.
template <class Error = std::runtime_error>
void writing(const fs::path& path, const auto& work) {
  try {
    work();
  } catch (const std::system_error& error) {
    throw Error(fmt::format("cannot write {}: {}", path.string(), error.code().message()));
  }
}

fs::path unused_path_beside(const fs::path& target) {
  return target.parent_path() / fmt::format(".layer_bench.{:x}", std::random_device()());
}

}  // namespace

// A file that is open for writing, and gzipped if its name says so.
class Sink {
 public:
  Sink(const fs::path& path, int flags, const fs::path& name)
      : descriptor_(open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | flags, 0666)),
        file_(gzdopen(descriptor_, lower_case(name.extension()) == ".gz" ? "w" : "wT"), gzclose) {
    check(file_ != nullptr);
  }

  void append(std::string_view text) const {
    check(gzfwrite(text.data(), 1, text.size(), file_.get()) == text.size());
    check(gzflush(file_.get(), Z_SYNC_FLUSH) == Z_OK);
  }

  void finish() const {
    check(gzflush(file_.get(), Z_FINISH) == Z_OK);
    check(fsync(descriptor_) == 0 || errno == EINVAL || errno == EROFS);
  }

 private:
  int descriptor_;  // closed with file_
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
};

// A new file, which is removed unless it takes another's place.
class Draft {
 public:
  Draft(fs::path path, const fs::path& name) : path_(std::move(path)), file_(path_, O_EXCL, name) {}
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() { unlink(path_.c_str()); }

  void append(std::string_view text) const { file_.append(text); }

  void replace(const fs::path& target) const {
    file_.finish();
    if (fs::exists(target)) fs::permissions(path_, fs::status(target).permissions());
    fs::rename(path_, target);
  }

 private:
  fs::path path_;
  Sink file_;
};

OutputFile::OutputFile(fs::path path) : path_(std::move(path)) {
  writing<InputError>(path_, [&] {
    if (fs::is_directory(path_) || !path_.has_filename()) {
      throw std::system_error(std::make_error_code(std::errc::is_a_directory));
    }
    if (fs::exists(path_)) check(access(path_.c_str(), W_OK) == 0);
    if (is_stream(path_)) return;
    target_ = fs::weakly_canonical(fs::absolute(path_));
    Draft(unused_path_beside(target_), path_).append("\n");
  });
}

bool OutputFile::has_contents() const {
  std::error_code error;
  return fs::file_size(target_, error) > 0 && !error;
}

void OutputFile::write(std::string_view contents) const {
  writing(path_, [&] {
    if (target_.empty()) return Sink(path_, O_APPEND, path_).append(contents);
    const Draft draft(unused_path_beside(target_), path_);
    draft.append(contents);
    draft.replace(target_);
  });
}

GrowingFile::GrowingFile(OutputFile file) : file_(std::move(file)) {
  if (file_.target_.empty()) return;
  writing(file_.path_, [&] {
    fs::remove(draft_path());  // of a process that was killed
    draft_ = std::make_unique<Draft>(draft_path(), file_.path_);
  });
}

GrowingFile::~GrowingFile() = default;

fs::path GrowingFile::draft_path() const {
  const fs::path& target = file_.target_;
  return target.empty() ? target
                        : target.parent_path() / ("." + target.filename().string() + ".part");
}

void GrowingFile::append(std::string_view text) {
  if (draft_ == nullptr) {
    held_back_ += text;
  } else {
    writing(file_.path_, [&] { draft_->append(text); });
  }
}

void GrowingFile::finish() {
  if (draft_ == nullptr) return file_.write(held_back_);
  writing(file_.path_, [&] { draft_->replace(file_.target_); });
}

}  // namespace layer_bench
