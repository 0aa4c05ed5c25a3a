// Maps of single elements and pixels on the GPU. A thread has 16 bytes of each channel of the wider
// type.
#include "engines/pointwise/colour_spaces.hpp"
#include "engines/pointwise/comparison.hpp"
#include "engines/pointwise/kernels.hpp"
#include "engines/pointwise/sensor_bits.hpp"
#include "gpu/pixel_stages.hpp"
#include "gpu/spans.hpp"

namespace subtexel::detail {
namespace {

using namespace gpu;

template <class T>
struct CompareSpan {
  using Target = std::uint8_t;
  static constexpr int kChannels = 1;
  static constexpr int kPixels = kChunkBytes / sizeof(T);

  SUBTEXEL_DEVICE void make(const Tile& at, Target (&results)[kPixels]) const {
    const auto values = load_span<T, kPixels>(job.source, at);
    const Comparison<T> compare(job, at.item);
    if (job.base.data == nullptr) {
      SUBTEXEL_UNROLL
      for (int i = 0; i < kPixels; ++i) results[i] = compare(values.at[i]);
      return;
    }
    const auto bases = load_span<T, kPixels>(job.base, at);
    SUBTEXEL_UNROLL
    for (int i = 0; i < kPixels; ++i) results[i] = compare(values.at[i], bases.at[i]);
  }

  ThresholdJob job;
};

template <class From, class To>
struct StretchSpan {
  using Target = To;
  static constexpr int kChannels = 1;
  static constexpr int kPixels = kChunkBytes / greater(sizeof(From), sizeof(To));

  SUBTEXEL_DEVICE void make(const Tile& at, To (&results)[kPixels]) const {
    const auto samples = load_span<From, kPixels>(source, at);
    SUBTEXEL_UNROLL
    for (int i = 0; i < kPixels; ++i) results[i] = stretched<To>(samples.at[i], white);
  }

  Batch source;
  float white;
};

template <class T, class Map>
struct ColourSpan {
  using Target = T;
  static constexpr int kChannels = 3;
  static constexpr int kPixels = kChunkBytes / sizeof(T);

  SUBTEXEL_DEVICE void make(const Tile& at, T (&results)[3 * kPixels]) const {
    const auto values = load_span<T, 3 * kPixels>(source, at);
    SUBTEXEL_UNROLL
    for (int i = 0; i < 3 * kPixels; i += 3) {
      const T first = values.at[i];
      const T last = values.at[i + 2];
      T pixel[] = {swaps_before ? last : first, values.at[i + 1], swaps_before ? first : last};
      Map{}(pixel);
      results[i] = swaps_after ? pixel[2] : pixel[0];
      results[i + 1] = pixel[1];
      results[i + 2] = swaps_after ? pixel[0] : pixel[2];
    }
  }

  Batch source;
  bool swaps_before;  ///< red and blue
  bool swaps_after;
};

}  // namespace

void threshold_on_gpu(ContextState& state, const ThresholdJob& job) {
  with_element<TypeSet::filter>(job.source.type, [&](auto element) {
    write_spans(state.queue(), job.target, CompareSpan<decltype(element)>{job});
  });
}

void stretch_on_gpu(ContextState& state, const StretchJob& job) {
  with_stretched_types(job, [&](auto from, auto to) {
    write_spans(state.queue(), job.target,
                StretchSpan<decltype(from), decltype(to)>{job.source, job.white});
  });
}

void unpack_on_gpu(ContextState& state, const UnpackJob& job) {
  with_unpacking(job, [&](const Batch& groups, const auto& stage) {
    launch_for_each_pixel(state.queue(), groups, stage);
  });
}

void change_colour_space_on_gpu(ContextState& state, const ColourSpaceJob& job) {
  with_colour_map(job, [&](auto map, auto element) {
    write_spans(state.queue(), job.target,
                ColourSpan<decltype(element), decltype(map)>{
                    job.source, job.blue_first && job.from_rgb, job.blue_first && !job.from_rgb});
  });
}

}  // namespace subtexel::detail
