#include "layers/dtype.h"

#include <cmath>

#include "benchmarks/measure/output_check.h"
#include "tests/support/checks.h"

namespace layer_bench::testing {
namespace {

constexpr std::array kDTypes{DType::kFp32, DType::kTf32, DType::kFp16,
                             DType::kBf16, DType::kFp64, DType::kFp8};

TEST(DType, RoundsToNearestAndTiesToEven) {
  EXPECT_EQ(round_to(DType::kBf16, 1 + 0x1p-8), 1);
  EXPECT_EQ(round_to(DType::kBf16, 1 + 0x3p-8), 1 + 0x1p-6);
  EXPECT_EQ(round_to(DType::kFp16, 1 + 0x1p-11), 1);
  EXPECT_EQ(round_to(DType::kFp16, 1 + 0x1p-10), 1 + 0x1p-10);
  EXPECT_EQ(round_to(DType::kFp32, 0.1), static_cast<double>(0.1F));
}

TEST(DType, The8BitTypesSaturate) {
  EXPECT_EQ(round_to(DType::kInt8, 300), 127);
  EXPECT_EQ(round_to(DType::kInt8, -2.5), -2);
  EXPECT_EQ(round_to(DType::kFp8, -1000), -448);
  EXPECT_EQ(round_to(DType::kFp8, 1.0625), 1);
  EXPECT_EQ(round_to(DType::kFp8, 1.97), 2);
  EXPECT_EQ(round_to(DType::kFp8, 0.003), 0x1p-8);
  EXPECT_EQ(round_to(DType::kFp8, 0), 0);
}

TEST(DType, DecodesWhatItEncodedAsTheRoundedValue) {
  Dice dice(1);
  for (const DType dtype : kDTypes) {
    std::vector<double> values(100);
    for (double& value : values) value = (4 * dice.fraction()) - 2;
    std::vector<std::byte> bytes(values.size() * bytes_per_element(dtype));
    std::vector<double> decoded(values.size());
    encode(dtype, values, bytes.data());
    decode(dtype, bytes.data(), decoded);
    for (double& value : values) value = round_to(dtype, value);
    EXPECT_EQ(decoded, values) << name_of(dtype);
  }
}

TEST(DType, PoisonIsNotANumberInAnyOfThem) {
  for (const DType dtype : kDTypes) {
    const std::vector<std::byte> bytes(8, poison_for(dtype));
    double value = 0;
    decode(dtype, bytes.data(), {&value, 1});
    EXPECT_TRUE(std::isnan(value)) << name_of(dtype);
  }
}

}  // namespace
}  // namespace layer_bench::testing
