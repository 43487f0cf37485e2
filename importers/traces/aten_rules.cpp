#include "importers/traces/aten_rules.h"

namespace layer_bench::traces {

const Rules& rules() {
  static const Rules all = [] {
    Rules joined;
    for (Rules part : {product_rules(), image_rules(), copy_rules(), indexing_rules(),
                       language_rules(), map_rules()}) {
      joined.merge(part);
    }
    return joined;
  }();
  return all;
}

}  // namespace layer_bench::traces
