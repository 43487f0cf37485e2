#include "tests/fuzz/targets.h"

#include "importers/networks/shape_list.h"
#include "importers/networks/shape_table.h"
#include "importers/tables/published_run.h"
#include "layers/yaml/fields.h"
#include "layers/yaml/network_reader.h"
#include "support/text_file.h"

namespace layer_bench::testing {

void read_expressions(const std::string& text) {
  const Record known{{"n", 3},
                     {"half", 0.5},
                     {"word", "same"},
                     {"flag", true},
                     {"x", List{1, 3, List{224, 224}}},
                     {"body.0.conv", List{8, 64}}};
  const yaml::Node attribute{.kind = yaml::Node::Kind::kScalar, .key = "pad", .text = text};
  const yaml::Node entry{.kind = yaml::Node::Kind::kMap, .children = {attribute}};
  attributes_of(entry, find_op_kind("conv"), [&](const std::string& name) {
    if (const Value* value = find_field(known, name)) return *value;
    return name.find('.') == std::string::npos ? yaml::no_variables(name) : Value();
  });
}

void read_networks(const std::string& text) {
  read_network(yaml::parse(text, "net.yaml"), "net", {});
}

void read_shape_tables(const std::string& bytes) {
  const std::string text = decoded(bytes);
  if (is_shape_table(text)) {
    read_network(read_shape_table(text, "shapes.csv").document(), "net", {});
  }
}

void read_tables(const std::string& text) {
  Run run = run_from_tables(text, "tables.txt", "net");
  forget_derived_figures(run);
}

void read_shape_lists(const std::string& text) {
  if (!is_shape_list(text)) return;
  const bool is_transposed = text.find("deconv") != std::string::npos;
  const yaml::Node document = read_shape_list(text, "shapes", is_transposed).document();
  // A count of copies only multiplies the time.
  if (text.find('*') == std::string::npos) read_network(document, "net", {});
}

}  // namespace layer_bench::testing
