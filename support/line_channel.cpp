#include "support/line_channel.h"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>

namespace layer_bench {

namespace {

// A second at a time, so that a job does not run out of patience while it is suspended.
bool becomes_readable(int descriptor, double patience_seconds) {
  pollfd wanted{.fd = descriptor, .events = POLLIN};
  while (patience_seconds > 0) {
    const double seconds = std::min(patience_seconds, 1.0);
    if (poll(&wanted, 1, static_cast<int>(1e3 * seconds)) > 0) return true;
    patience_seconds -= seconds;
  }
  return false;
}

}  // namespace

std::optional<std::string> LineReader::next(double patience_seconds) {
  std::size_t end = unread_.find('\n');
  while (end == std::string::npos) {
    has_timed_out_ = patience_seconds > 0 && !becomes_readable(descriptor_, patience_seconds);
    if (has_timed_out_) return std::nullopt;
    std::array<char, 16384> chunk{};
    const ssize_t count = read(descriptor_, chunk.data(), chunk.size());
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) return std::nullopt;
    unread_.append(chunk.data(), count);
    end = unread_.find('\n', unread_.size() - count);
  }
  std::string line = unread_.substr(0, end);
  unread_.erase(0, end + 1);
  return line;
}

bool write_line(int descriptor, const std::string& line) {
  const std::string whole = line + '\n';
  for (std::string_view rest = whole; !rest.empty();) {
    // Unlike write, send can report a reader that has gone without a signal that ends the process.
    ssize_t count = send(descriptor, rest.data(), rest.size(), MSG_NOSIGNAL);
    if (count < 0 && errno == ENOTSOCK) count = write(descriptor, rest.data(), rest.size());
    if (count < 0 && errno != EINTR) return false;
    rest.remove_prefix(std::max<ssize_t>(count, 0));
  }
  return true;
}

}  // namespace layer_bench
