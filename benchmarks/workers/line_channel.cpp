#include "benchmarks/workers/line_channel.h"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>

namespace layer_bench {

std::optional<std::string> LineReader::next(double patience_seconds) {
  constexpr double kLongestMilliseconds = 2e9;
  const int milliseconds = static_cast<int>(std::min(1e3 * patience_seconds, kLongestMilliseconds));
  std::size_t end = unread_.find('\n');
  while (end == std::string::npos) {
    pollfd wanted{.fd = descriptor_, .events = POLLIN};
    const int ready = poll(&wanted, 1, patience_seconds > 0 ? milliseconds : -1);
    has_timed_out_ = ready == 0;
    std::array<char, 16384> chunk{};
    const ssize_t count = ready > 0 ? read(descriptor_, chunk.data(), chunk.size()) : ready;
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
