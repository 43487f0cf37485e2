#include <sstream>

#include "results/network_tables.h"
#include "tests/support/checks.h"
#include "tests/support/json.h"
#include "tests/support/networks.h"

namespace layer_bench::testing {
namespace {

std::string printed(const Table& table, TableFormat format) {
  std::ostringstream out;
  print_table(out, table, format);
  return out.str();
}

Table sample() {
  return {.columns = {"name", "shapes", "macs"},
          .rows = {{{"name", "a|b"}, {"shapes", List{Shape{1, 3}, Shape{4}}}, {"macs", 1234567}},
                   {{"name", "c"}}},
          .totals = {{"macs", 1234567}}};
}

TEST(Table, ForPeople) {
  EXPECT_EQ(printed(sample(), TableFormat::kTable),
            "name   shapes       macs\n"
            "a|b    1x3 4   1,234,567\n"
            "c\n"
            "total          1,234,567\n");
  EXPECT_EQ(printed(sample(), TableFormat::kMarkdown),
            "| name | shapes | macs |\n"
            "| --- | --- | --: |\n"
            "| a\\|b | 1x3 4 | 1,234,567 |\n"
            "| c |  |  |\n"
            "| total |  | 1,234,567 |\n");
}

TEST(Table, ForPrograms) {
  EXPECT_EQ(printed(sample(), TableFormat::kCsv),
            "name,shapes,macs\na|b,\"[[1,3],[4]]\",1234567\nc,,\n");
  const Value json = parse_json(printed(sample(), TableFormat::kJson));
  EXPECT_EQ(at(json, "rows.0.shapes.0.1"), 3);
  EXPECT_EQ(at(json, "totals.macs"), 1234567);
}

TEST(Table, ByModuleSumsEachTopLevelBlock) {
  const Table table = module_table(shipped_network("mobilenet_v1_0.5"));
  ASSERT_EQ(table.rows.size(), 17U);
  EXPECT_EQ(pick_fields(table.rows[1], {"module", "type", "params"}),
            (List{"block1", "Separable", (16 * 9) + 32 + (16 * 32) + 64}));
  EXPECT_EQ(at(table.totals, "macs"), 149'497'088);
}

}  // namespace
}  // namespace layer_bench::testing
