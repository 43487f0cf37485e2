#pragma once

#include <memory>
#include <streambuf>
#include <string>
#include <string_view>

struct gzFile_s;  // NOLINT(readability-identifier-naming): zlib's

// Every reader gets its text here, as valid UTF-8. The bytes are in the Unicode encoding that their
// byte order mark names, or else in UTF-8. A byte that is not valid there becomes kUnreadable.
namespace layer_bench {

constexpr std::string_view kUnreadable = "\ufffd";

// For bytes that come from no file, such as an option's value.
std::string decoded(std::string_view bytes);

// The file may be gzipped; of a gzip that was cut off, this gives what there is. Lines end in "\n".
// Throws InputError.
std::string read_text_file(const std::string& path, std::size_t most_bytes = std::size_t{1} << 30U);

class TextDecoder;

// The same a piece at a time, with the file's own line ends.
class TextStream final : public std::streambuf {
 public:
  explicit TextStream(std::string path);
  ~TextStream() override;

  // Empty at the end. It is valid until the next call.
  std::string_view next_piece();

 protected:
  int_type underflow() override;

 private:
  std::string path_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::unique_ptr<TextDecoder> decoder_;
  std::string bytes_;
  std::string piece_;
};

}  // namespace layer_bench
