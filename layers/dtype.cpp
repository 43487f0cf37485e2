#include "layers/dtype.h"

#include <cstring>

#include "layers/storage.h"

namespace layer_bench {
namespace {

template <class Element>
Element narrowed(double value) {
  return static_cast<Element>(static_cast<RealFor<Element>>(value));
}

template <class Element>
double widened(Element element) {
  return static_cast<RealFor<Element>>(element);
}

}  // namespace

std::int64_t bytes_per_element(DType dtype) {
  return visit_storage(dtype, [](auto element) { return std::int64_t{sizeof element}; });
}

void encode(DType dtype, std::span<const double> values, std::byte* bytes) {
  visit_storage(dtype, [values, bytes]<class Element>(Element /*type*/) {
    for (std::size_t i = 0; i < values.size(); ++i) {
      const auto element = narrowed<Element>(values[i]);
      std::memcpy(bytes + (i * sizeof element), &element, sizeof element);
    }
  });
}

void decode(DType dtype, const std::byte* bytes, std::span<double> values) {
  visit_storage(dtype, [values, bytes](auto element) {
    for (std::size_t i = 0; i < values.size(); ++i) {
      std::memcpy(&element, bytes + (i * sizeof element), sizeof element);
      values[i] = widened(element);
    }
  });
}

double round_to(DType dtype, double value) {
  return visit_storage(dtype, [value]<class Element>(Element /*type*/) {
    return widened(narrowed<Element>(value));
  });
}

}  // namespace layer_bench
