#include "layers/cpu/descriptors.h"

#include <algorithm>
#include <numeric>

namespace layer_bench::cpu {
namespace {

dnnl::memory::data_type data_type_of(DType dtype) {
  switch (dtype) {
    case DType::kFp32:
      return dnnl::memory::data_type::f32;
    case DType::kFp16:
      return dnnl::memory::data_type::f16;
    case DType::kBf16:
      return dnnl::memory::data_type::bf16;
    case DType::kInt8:
      return dnnl::memory::data_type::s8;
    case DType::kFp8:
      return dnnl::memory::data_type::f8_e4m3;
    case DType::kInt32:
      return dnnl::memory::data_type::s32;
    case DType::kTf32:
    case DType::kFp64:
    case DType::kInt64:
      break;
  }
  throw Unsupported("oneDNN has no " + name_of(dtype) + " kernels for CPUs");
}

bool is_laid_out_as(const Descriptor& descriptor, const Shape& strides) {
  return descriptor.get_format_kind() == dnnl::memory::format_kind::blocked &&
         descriptor.get_inner_nblks() == 0 &&
         descriptor.get_padded_dims() == descriptor.get_dims() &&
         same_placement(descriptor.get_dims(), descriptor.get_strides(), strides);
}

// oneDNN's notation: "aBcd16b" is NCHW with the channels in blocks of 16.
std::string format_tag(const Descriptor& descriptor) {
  if (descriptor.get_format_kind() != dnnl::memory::format_kind::blocked) return "opaque";
  const Shape strides = descriptor.get_strides();
  const Shape blocked_axes = descriptor.get_inner_idxs();
  Shape axes(strides.size());
  std::iota(axes.begin(), axes.end(), 0);
  std::ranges::stable_sort(axes, std::greater(), [&](std::int64_t axis) { return strides[axis]; });
  std::string tag;
  for (const std::int64_t axis : axes) {
    tag += static_cast<char>((std::ranges::count(blocked_axes, axis) != 0 ? 'A' : 'a') + axis);
  }
  for (std::size_t i = 0; i < blocked_axes.size(); ++i) {
    tag +=
        std::to_string(descriptor.get_inner_blks()[i]) + static_cast<char>('a' + blocked_axes[i]);
  }
  return tag;
}

}  // namespace

Descriptor with_strides(const TensorSpec& tensor, const Shape& strides) {
  return {tensor.shape, data_type_of(tensor.dtype), strides};
}

Descriptor row_major(const TensorSpec& tensor) {
  return with_strides(tensor, row_major_strides(tensor.shape));
}

Descriptor any_layout(const TensorSpec& tensor) {
  return {tensor.shape, data_type_of(tensor.dtype), dnnl::memory::format_tag::any};
}

Descriptor image(const TensorSpec& tensor, LayoutChoice choice) {
  return choice == LayoutChoice::kNchw ? row_major(tensor)
                                       : with_strides(tensor, channels_last_strides(tensor.shape));
}

Layout layout_of(const Descriptor& descriptor, LayoutChoice choice) {
  const Shape shape = descriptor.get_dims();
  Layout layout{.name = format_tag(descriptor),
                .bytes = static_cast<std::int64_t>(descriptor.get_size()),
                .is_row_major = is_laid_out_as(descriptor, row_major_strides(shape)),
                .detail = descriptor};
  const bool is_channels_last = is_laid_out_as(descriptor, channels_last_strides(shape));
  if (layout.is_row_major || is_channels_last) {
    const bool called_nchw = layout.is_row_major && choice == LayoutChoice::kNchw;
    layout.name = image_layout({.shape = shape}, is_channels_last && !called_nchw).name;
  }
  return layout;
}

}  // namespace layer_bench::cpu
