#include "tests/support/browser.h"

#include <sys/socket.h>
#include <unistd.h>

#include <cstdlib>
#include <map>
#include <thread>

#include "support/json.h"
#include "support/wall_clock.h"
#include "tests/support/json.h"

namespace layer_bench::testing {

std::string Browser::find() {
  if (const char* chosen = std::getenv("LAYER_BENCH_BROWSER")) return chosen;
  const std::vector<std::string> found =
      split(Scratch().run("type -P chromium chromium-browser google-chrome").out);
  return found.empty() ? "" : found.front();
}

// It reads descriptor 3 and writes to 4. Its sandbox cannot start as root, as in most containers.
Browser::Browser()
    : process_("/bin/sh",
               {"sh", "-c", R"(exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1)", "sh", find(),
                "--headless", "--no-sandbox", "--disable-gpu", "--remote-debugging-pipe",
                "--disable-background-networking", "--disable-component-update",
                "--host-resolver-rules=MAP * ~NOTFOUND", "--window-size=1400,1000",
                "--user-data-dir=" + (home_.path() / "profile").string()}),
      replies_(fdopen(dup(process_.socket()), "r"), std::fclose) {
  call("Browser.setDownloadBehavior",
       {{"behavior", "allow"}, {"downloadPath", home_.path().string()}});
  const Value target = call("Target.createTarget", {{"url", "about:blank"}})["targetId"];
  tab_ = call("Target.attachToTarget", {{"targetId", target}, {"flatten", true}})["sessionId"];
  for (const std::string domain : {"Page", "Runtime", "Log", "Network"}) call(domain + ".enable");
}

void Browser::open(const std::filesystem::path& page) {
  has_loaded_ = false;
  call("Page.navigate", {{"url", "file://" + page.string()}});
  while (!has_loaded_) next_message();
  wait_for_drawing();
}

Value Browser::evaluate(const std::string& expression) {
  const Value reply =
      call("Runtime.evaluate",
           {{"expression", expression}, {"returnByValue", true}, {"awaitPromise", true}});
  if (!reply["exceptionDetails"].is_unknown()) {
    throw std::runtime_error(expression + ": " + reply["result"]["description"].text());
  }
  return reply["result"]["value"];
}

std::string Browser::text(const std::string& selector) {
  return evaluate("document.querySelector(" + to_json(selector) + ").textContent").text();
}

std::int64_t Browser::count(const std::string& selector) {
  return std::stoll(evaluate("document.querySelectorAll(" + to_json(selector) + ").length").text());
}

void Browser::click(const std::string& selector, const std::string& label) {
  const Value middle = evaluate(R"(((selector, label) => {
    const node = [...document.querySelectorAll(selector)].find((each) => !label || each.textContent === label);
    node.scrollIntoView({block: "center"});
    const box = node.getBoundingClientRect();
    return {x: box.x + box.width / 2, y: box.y + box.height / 2};
  })()" + to_json(selector) + "," +
                                to_json(label) + ")");
  for (const char* type : {"mousePressed", "mouseReleased"}) {
    call("Input.dispatchMouseEvent", {{"type", type},
                                      {"x", middle["x"]},
                                      {"y", middle["y"]},
                                      {"button", "left"},
                                      {"clickCount", 1}});
  }
  wait_for_drawing();
}

void Browser::press(const std::string& key) {
  const std::map<std::string, int> codes{
      {"Tab", 9}, {"Enter", 13}, {"End", 35}, {"ArrowRight", 39}, {"ArrowDown", 40}};
  for (const char* type : {"keyDown", "keyUp"}) {
    call("Input.dispatchKeyEvent", {{"type", type},
                                    {"key", key},
                                    {"windowsVirtualKeyCode", codes.at(key)},
                                    {"text", key == "Enter" ? "\r" : ""}});
  }
  wait_for_drawing();
}

void Browser::type(const std::string& text) { call("Input.insertText", {{"text", text}}); }

void Browser::prefer_colours(const std::string& scheme) {
  const Record feature{{"name", "prefers-color-scheme"}, {"value", scheme}};
  call("Emulation.setEmulatedMedia", {{"features", List{Value(feature)}}});
}

std::string Browser::downloaded(const std::string& name) {
  constexpr double kPatienceSeconds = 60;
  for (const WallClock clock; home_.read(name).empty() && clock.seconds() < kPatienceSeconds;) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return home_.read(name);
}

Value Browser::call(const std::string& method, const Record& parameters) {
  const std::string request = to_json(
      Record{{"id", ++calls_}, {"method", method}, {"params", parameters}, {"sessionId", tab_}});
  send(process_.socket(), request.c_str(), request.size() + 1, MSG_NOSIGNAL);
  Value reply = next_message();
  while (reply["id"] != calls_) reply = next_message();
  if (!reply["error"].is_unknown()) throw std::runtime_error(method + ": " + reply["error"].text());
  return reply["result"];
}

Value Browser::next_message() {
  std::string text;
  for (int byte = std::fgetc(replies_.get()); byte != 0; byte = std::fgetc(replies_.get())) {
    if (byte == EOF) throw std::runtime_error("the browser '" + find() + "' has ended");
    text += static_cast<char>(byte);
  }
  Value message = parse_json(text);
  const std::string event = message["method"].text();
  const std::string url = message["params"]["request"]["url"].text();
  has_loaded_ |= event == "Page.loadEventFired";
  const bool needs_more = event == "Network.requestWillBeSent" && !url.starts_with("data:") &&
                          message["params"]["type"] != "Document";
  if (needs_more || event == "Runtime.exceptionThrown" || event == "Runtime.consoleAPICalled" ||
      event == "Log.entryAdded") {
    complaints_.push_back(text);
  }
  return message;
}

void Browser::wait_for_drawing() {
  evaluate(
      "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(() => done())))");
}

}  // namespace layer_bench::testing
