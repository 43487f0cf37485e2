#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "support/child_process.h"
#include "support/value.h"
#include "tests/support/scratch.h"

namespace layer_bench::testing {

// Headless Chromium with one tab, driven through its DevTools protocol over a pipe.
class Browser {
 public:
  // LAYER_BENCH_BROWSER, or else Chromium or Chrome on the PATH. Empty if there is none.
  static std::string find();

  Browser();

  void open(const std::filesystem::path& page);
  // Throws if the script does.
  Value evaluate(const std::string& expression);
  // Of the first element that the selector finds.
  std::string text(const std::string& selector);
  std::int64_t count(const std::string& selector);

  // With the mouse, on the first such element whose text is `label`, if one is given.
  void click(const std::string& selector, const std::string& label = "");
  // "Tab", "Enter", "End", "ArrowRight" or "ArrowDown"
  void press(const std::string& key);
  void type(const std::string& text);
  void prefer_colours(const std::string& scheme);
  // Waits until the page has saved that file.
  std::string downloaded(const std::string& name);

  // Uncaught errors, what the console got, and requests for anything but the page itself.
  const std::vector<std::string>& complaints() const { return complaints_; }

 private:
  Value call(const std::string& method, const Record& parameters = {});
  Value next_message();
  void wait_for_drawing();

  Scratch home_;
  ChildProcess process_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> replies_;
  std::int64_t calls_ = 0;
  Value tab_;
  std::vector<std::string> complaints_;
  bool has_loaded_ = false;
};

}  // namespace layer_bench::testing
