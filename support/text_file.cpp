#include "support/text_file.h"

#include <fmt/format.h>
#include <unicode/ucnv.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <filesystem>
#include <system_error>

#include "support/errors.h"
#include "support/input_files.h"
#include "support/text.h"

namespace layer_bench {
namespace {

InputError cannot_read(const std::string& path, const std::string& cause) {
  return InputError{fmt::format("{}: cannot be read: {}", path, cause)};
}

}  // namespace

// ICU keeps a character that is split between two pieces.
class TextDecoder {
 public:
  std::string operator()(std::string_view bytes, bool is_last) {
    UErrorCode status = U_ZERO_ERROR;
    const bool is_first = from_.isNull() != 0;
    if (is_first) {
      int mark_size = 0;
      const char* encoding = ucnv_detectUnicodeSignature(
          bytes.data(), static_cast<int>(bytes.size()), &mark_size, &status);
      from_.adoptInstead(ucnv_open(encoding != nullptr ? encoding : "UTF-8", &status));
      to_.adoptInstead(ucnv_open("UTF-8", &status));
      bytes.remove_prefix(mark_size);
    }
    std::string text(kUnreadable.size() * (bytes.size() + 4), '\0');
    char* end = text.data();
    const char* next = bytes.data();
    ucnv_convertEx(to_.getAlias(), from_.getAlias(), &end, end + text.size(), &next,
                   next + bytes.size(), pivot_.begin(), &pivot_read_, &pivot_written_, pivot_.end(),
                   static_cast<UBool>(is_first), static_cast<UBool>(is_last), &status);
    if (U_FAILURE(status) != 0) throw InputError(std::string("not text: ") + u_errorName(status));
    text.resize(end - text.data());
    return text;
  }

 private:
  icu::LocalUConverterPointer from_;
  icu::LocalUConverterPointer to_;
  std::array<UChar, 1024> pivot_{};
  UChar* pivot_read_ = pivot_.begin();
  UChar* pivot_written_ = pivot_.begin();
};

std::string decoded(std::string_view bytes) {
  return bytes.empty() ? "" : TextDecoder()(bytes, true);
}

TextStream::TextStream(std::string path)
    : path_(std::move(path)), file_(gzopen(path_.c_str(), "rbe"), gzclose) {
  if (file_ == nullptr) throw cannot_read(path_, std::generic_category().message(errno));
  note_input_file(path_);
  decoder_ = std::make_unique<TextDecoder>();
  bytes_.resize(std::size_t{1} << 18U);
}

TextStream::~TextStream() = default;

std::string_view TextStream::next_piece() {
  // Real runs and traces unzip to under 100 times their size.
  constexpr z_off_t kMostGrowth = 250;
  constexpr z_off_t kLittle = 32'000'000;
  const int count = gzread(file_.get(), bytes_.data(), bytes_.size());
  const z_off_t unzipped = gztell(file_.get());
  const z_off_t zipped = gzoffset(file_.get());  // below 0 for a pipe
  if (unzipped > kLittle && zipped > 0 && unzipped / zipped > kMostGrowth) {
    throw cannot_read(path_, fmt::format("it unzips to over {} times its size", kMostGrowth));
  }
  if (count < 0) {
    int status = Z_OK;
    gzerror(file_.get(), &status);
    throw cannot_read(path_, status == Z_ERRNO ? std::generic_category().message(errno)
                                               : "its gzip data is damaged");
  }
  piece_ = (*decoder_)(std::string_view(bytes_).substr(0, count), count < std::ssize(bytes_));
  return piece_;
}

TextStream::int_type TextStream::underflow() {
  const std::size_t count = next_piece().size();
  setg(piece_.data(), piece_.data(), piece_.data() + count);
  return count == 0 ? traits_type::eof() : traits_type::to_int_type(piece_.front());
}

// A file is counted first, where it can be read twice, so that a refusal takes no memory.
std::string read_text_file(const std::string& path, std::size_t most_bytes) {
  std::string text;
  const auto read = [&](bool keeps) {
    TextStream stream(path);
    std::size_t size = 0;
    for (std::string_view piece; !(piece = stream.next_piece()).empty();) {
      size += piece.size();
      if (size > most_bytes) {
        throw InputError(fmt::format("{}: larger than {} MiB", path, most_bytes >> 20U));
      }
      if (keeps) text += piece;
    }
    return size;
  };
  if (std::error_code ignored; std::filesystem::is_regular_file(path, ignored)) {
    text.reserve(read(false));
  }
  read(true);
  if (text.find('\r') == std::string::npos) return text;
  text = replace_all(text, "\r\n", "\n");
  std::ranges::replace(text, '\r', '\n');
  return text;
}

}  // namespace layer_bench
