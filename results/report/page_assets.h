#pragma once

#include <string_view>

namespace layer_bench {

// web/page.html with its style and script in it, as cmake/EmbedPage.cmake makes it.
std::string_view page_template();

}  // namespace layer_bench
