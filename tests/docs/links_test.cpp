#include <gtest/gtest.h>

#include <algorithm>
#include <cctype>

#include "support/text.h"
#include "tests/docs/pages.h"
#include "tests/support/checks.h"
#include "tests/support/scratch.h"

namespace layer_bench::testing {
namespace {

Strings anchors_of(const std::filesystem::path& page) {
  Strings anchors;
  for (std::string line : prose_of(page)) {
    if (!line.starts_with('#')) continue;
    std::erase_if(line,
                  [](unsigned char c) { return std::ispunct(c) != 0 && c != '-' && c != '_'; });
    anchors.push_back(lower_case(replace_all(trimmed(line), " ", "-")));
  }
  return anchors;
}

Strings links_of(const std::filesystem::path& page) {
  const std::string text = join(prose_of(page), "\n");
  Strings links;
  for (auto at = text.find("]("); at != std::string::npos; at = text.find("](", at)) {
    at += 2;
    links.push_back(text.substr(at, text.find(')', at) - at));
  }
  return links;
}

TEST(Manual, LinksLeadToFilesAndHeadings) {
  for (const std::string& name : manual_pages()) {
    const std::filesystem::path page = source_file(name);
    for (const std::string& link : links_of(page)) {
      if (link.starts_with("https://")) continue;
      const Strings parts = split(link, '#');
      const auto target = parts.at(0).empty() ? page : page.parent_path() / parts[0];
      EXPECT_TRUE(exists(target)) << name << ": " << link;
      if (parts.size() == 1) continue;
      EXPECT_EQ(std::ranges::count(anchors_of(target), parts[1]), 1) << name << ": " << link;
    }
  }
}

TEST(Manual, TheReadmeListsEveryPage) {
  const std::string readme = read_file(source_file("README.md"));
  for (const std::string& page : manual_pages()) {
    EXPECT_TRUE(page == "README.md" || contains(readme, "(" + page + ") |")) << page;
  }
}

}  // namespace
}  // namespace layer_bench::testing
