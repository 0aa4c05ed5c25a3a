#include "engines/pointwise/job.hpp"

#include <cstring>

#include "engines/pointwise/kernels.hpp"

namespace subtexel::detail {
namespace {

// Kernels index the elements of a row with an int.
constexpr std::int64_t kMaxRowElements = 1 << 28;

// Makes each row's elements one channel, for conversions that treat them all alike.
void merge_channels(Batch& batch) {
  batch.width *= batch.channels;
  batch.channels = 1;
  batch.pixel_stride = batch.element_size;
}

bool has_no_gaps(const Batch& batch) {
  return batch.packed_rows() && batch.row_stride == batch.row_size() &&
         std::int64_t{batch.width} * batch.height * batch.channels <= kMaxRowElements;
}

void merge_rows(Batch& batch) {
  batch.width *= batch.height;
  batch.height = 1;
  batch.row_stride = batch.row_size();
}

// Copies gradients and sums as the pixel types of their size, and 8 bytes as two times 4.
void copy_bits(ContextState& state, Batch source, Batch target) {
  const int size = source.element_size;
  const bool packed = source.packed_rows() && target.packed_rows();
  for (Batch* batch : {&source, &target}) {
    batch->type = size == 2 ? Type::uint16 : Type::float32;
    batch->element_size = size_of(batch->type);
    if (size == 8 && packed) batch->channels *= 2;
    if (size == 8 && (packed || batch->channels == 1)) batch->channel_stride = 4;
  }
  convert_batch(state, source, target);
  if (size != 8 || packed) return;
  source.data += 4;
  target.data += 4;
  convert_batch(state, source, target);
}

void fill_on_cpu(const Batch& target, const Colour& colour) {
  const auto element_size = static_cast<std::size_t>(target.element_size);
  for (std::int64_t item = 0; item < target.count(); ++item) {
    for (int y = 0; y < target.height; ++y) {
      std::uint8_t* row = target.origin(item) + y * target.row_stride;
      if (y > 0 && target.packed_rows()) {
        std::memcpy(row, target.origin(item), static_cast<std::size_t>(target.row_size()));
        continue;
      }
      for (int x = 0; x < target.width; ++x) {
        for (int c = 0; c < target.channels; ++c) {
          std::memcpy(row + x * target.pixel_stride + c * target.channel_stride, &colour.bits[c],
                      element_size);
        }
      }
    }
  }
}

}  // namespace

void convert_batch(ContextState& state, Batch source, Batch target, const Conversion& conversion) {
  if (source.type > Type::float32) return copy_bits(state, source, target);
  if (source.channels == target.channels && !conversion.swap) {
    const bool planar =
        source.pixel_stride == source.element_size && target.pixel_stride == target.element_size;
    if (source.packed_rows() && target.packed_rows() &&
        std::int64_t{source.width} * source.channels <= kMaxRowElements) {
      merge_channels(source);
      merge_channels(target);
    } else if (source.channels > 4 || (planar && source.channels > 1)) {
      source = split_channels(source);
      target = split_channels(target);
    }
  }
  if (!state.on_gpu()) {
    state.last_kernel = "cpu_convert";
    convert_on_cpu(state, source, target, conversion);
    return;
  }
  if (has_no_gaps(source) && has_no_gaps(target)) {
    merge_rows(source);
    merge_rows(target);
  }
  state.last_kernel = convert_on_gpu(state.queue(), source, target, conversion);
}

void fill_batch(ContextState& state, const Batch& target, const Colour& colour) {
  if (state.on_gpu()) {
    fill_on_gpu(state.queue(), target, colour);
  } else {
    fill_on_cpu(target, colour);
  }
}

}  // namespace subtexel::detail
