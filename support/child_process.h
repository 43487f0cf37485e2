#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

namespace layer_bench {

// A program whose standard output is a socket of ours. It shares our standard error, and is killed
// when the thread that started it ends.
class ChildProcess {
 public:
  // The first of `words` is the name that the program is called by. The socket is its standard
  // input too, unless it is to have ours. It has our variables, and the `added` ones, as "NAME=1".
  ChildProcess(const std::string& program, std::vector<std::string> words,
               bool has_our_input = false, std::vector<std::string> added = {});
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess() { reap(); }

  int socket() const { return socket_; }

  // Hangs up, and kills it if it does not end then. Says how it ended: "exited with status 2".
  std::string finish();
  void kill_now() const;

 private:
  void reap() noexcept;

  pid_t id_ = 0;
  int socket_ = -1;
  int status_ = 0;
};

// Turns this process into another program, which is looked for on PATH. It returns only if that
// cannot start, with the cause.
std::string become(std::vector<std::string> words);

// Reads lines from a pipe or a socket that it does not own.
class LineReader {
 public:
  explicit LineReader(int descriptor) : descriptor_(descriptor) {}

  // None at the end of the stream, or if nothing comes for that long. 0 waits for ever.
  std::optional<std::string> next(double patience_seconds = 0);
  bool has_timed_out() const { return has_timed_out_; }

 private:
  int descriptor_;
  std::string unread_;
  bool has_timed_out_ = false;
};

// False if the reader has gone.
bool write_line(int descriptor, const std::string& line);

}  // namespace layer_bench
