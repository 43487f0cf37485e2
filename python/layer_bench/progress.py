"""Shows the program's progress bar in a terminal, in a notebook or in a log."""

import io
import select
import subprocess
import sys
import time

ERASE_LINE = b"\r\033[K"  # starts each drawing of the bar, and each clearing of it
SECONDS_BETWEEN_LOG_LINES = 10


class ProgressRelay:
    def __init__(self) -> None:
        self.can_redraw = sys.stderr.isatty() or "ipykernel" in sys.modules
        self.shown = ""
        self.logged_at = time.monotonic()

    def follow(self, terminal: io.FileIO, process: "subprocess.Popen[bytes]") -> str:
        """Until the process ends. Gives all that it wrote besides the bar."""
        written = b""
        try:
            while True:
                has_ended = process.poll() is not None  # a kernel's child may keep the terminal
                if not select.select([terminal], [], [], 0 if has_ended else 0.2)[0]:
                    if has_ended:
                        break
                    continue
                written += terminal.read(1 << 16)
                latest = written.rpartition(ERASE_LINE)[2]
                if latest.startswith(b"[") and b"\n" not in latest:
                    self.show(latest.decode(errors="replace"))
        except OSError:  # how a terminal says that its last writer has gone
            pass
        finally:
            if self.shown:
                self.show("")
        # A bar that something else was printed after stays, as it would on a screen.
        pieces = written.split(ERASE_LINE)
        kept = [each for each in pieces if b"\n" in each or not each.startswith(b"[")]
        return b"".join(kept).decode(errors="replace")

    def show(self, bar: str) -> None:
        if self.can_redraw:
            sys.stderr.write(f"\r{bar.ljust(len(self.shown))}\r")
            self.shown = bar
        elif time.monotonic() > self.logged_at + SECONDS_BETWEEN_LOG_LINES:
            sys.stderr.write(bar + "\n")
            self.logged_at = time.monotonic()
        sys.stderr.flush()
