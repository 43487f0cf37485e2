#include "support/interruption.h"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <tuple>

namespace layer_bench {
namespace {

std::atomic<const InterruptionNote*> current_note;

}  // namespace

InterruptionNote::InterruptionNote(const std::string& line, const std::filesystem::path& litter)
    : text_("\nlayer_bench: " + line + "\n"), litter_(litter) {
  current_note = this;
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    // As under nohup.
    if (std::signal(signal, on_signal) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
}

InterruptionNote::~InterruptionNote() { current_note = nullptr; }

void InterruptionNote::on_signal(int signal) {
  if (const InterruptionNote* note = current_note.exchange(nullptr)) {
    unlink(note->litter_.c_str());
    std::ignore = write(STDERR_FILENO, note->text_.data(), note->text_.size());
  }
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

}  // namespace layer_bench
