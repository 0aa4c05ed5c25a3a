// Gaussians and other separable weights on the GPU, as Filters for the kernels of two_passes.hpp.
// Short weights that all images share travel in the launch's parameters. Others are read from the
// parameter buffer.
#include "engines/stencil/gpu/small_gaussian.hpp"
#include "engines/stencil/gpu/stretches.hpp"
#include "engines/stencil/gpu/two_passes.hpp"
#include "engines/stencil/kernels.hpp"
#include "runtime/parameter_buffer.hpp"

namespace subtexel::detail {
namespace stencil {
namespace {

/// The conversions to and from float32 that Weighted and WeightedByImage share.
template <class T>
struct FloatEnds {
  using Element = T;
  using Value = float;

  static SUBTEXEL_DEVICE float lift(T element) { return to_float(element); }

  template <int Outputs, class Write>
  static SUBTEXEL_DEVICE void finish(Type type, const float (&sums)[Outputs], const Write& write) {
    write_sums(type, sums, write);
  }
};

template <class Blocks, int Outputs, class Read, class Weight>
SUBTEXEL_DEVICE void weigh_stretch(const Read& read, int taps, const Weight& weight, bool centred,
                                   float (&sums)[Outputs]) {
  float bases[Outputs];
  SUBTEXEL_UNROLL
  for (int i = 0; i < Outputs; ++i) {
    sums[i] = 0;
    bases[i] = centred ? base_for(read(i + (taps >> 1))) : 0;
  }
  add_weighted<Blocks>(
      read, taps, weight, [&](int output, float value) { return value - bases[output]; }, sums);
  SUBTEXEL_UNROLL
  for (int i = 0; i < Outputs; ++i) {
    if (centred) sums[i] += bases[i];
  }
}

constexpr int kMostTapsInParameters = 128;

/// A Filter with the same weights for all images, which travel in the launch's parameters.
template <class T, bool Centred>
struct Weighted : FloatEnds<T> {
  template <int Outputs, class Read>
  SUBTEXEL_DEVICE void pass(Direction direction, const Read& read, int taps,
                            float (&sums)[Outputs]) const {
    const auto weight = [&](int tap) {
      return direction == Direction::down ? down[tap] : across[tap];
    };
    weigh_stretch<ManyBlocks>(read, taps, weight, Centred, sums);
  }

  float across[kMostTapsInParameters];
  float down[kMostTapsInParameters];
};

/// One image's weights, in global memory.
struct ImageWeights {
  template <int Outputs, class Read>
  SUBTEXEL_DEVICE void pass(Direction direction, const Read& read, int window,
                            float (&sums)[Outputs]) const {
    const bool is_down = direction == Direction::down;
    const int taps = is_down ? down_taps : across_taps;
    const int skipped = (window - taps) >> 1;
    const float* weights = is_down ? down : across;
    weigh_stretch<TapBlocks<8, 1>>([&](int i) { return read(skipped + i); }, taps,
                                   [&](int tap) { return gpu::load_at(weights, tap); }, centred,
                                   sums);
  }

  const float* across;
  const float* down;
  int across_taps;
  int down_taps;
  bool centred;
};

template <class T>
struct WeightedByImage : FloatEnds<T> {
  [[nodiscard]] SUBTEXEL_DEVICE ImageWeights of_item(int item) const {
    return images.copy_of(planes.divide(item).quotient);
  }

  gpu::ImageList<ImageWeights> images;
  gpu::Divisor planes;
};

template <class T, bool Centred>
void run_tiles(ContextState& state, const TwoPassLaunch& tiling, const SeparableWeights& weights) {
  Weighted<T, Centred> filter{};
  std::copy(weights.across.begin(), weights.across.end(), filter.across);
  std::copy(weights.down.begin(), weights.down.end(), filter.down);
  using Kernel = TwoPassKernel<decltype(filter), Centred ? kStretch : kTileRows>;
  gpu::launch<Kernel>(state.queue(), tiling.shape, {tiling.layout, filter});
}

}  // namespace
}  // namespace stencil

void weigh_each_image_on_gpu(ContextState& state, const StencilJob& job,
                             std::span<const SeparableWeights> weights) {
  using namespace stencil;
  ParameterBuffer values(state);
  std::vector<std::pair<Slot<float>, Slot<float>>> slots;
  for (const SeparableWeights& own : weights)
    slots.push_back({values.add(own.across), values.add(own.down)});
  values.upload();
  std::vector<ImageWeights> entries;
  for (const SeparableWeights& own : weights) {
    const auto [across, down] = slots[entries.size()];
    entries.push_back({values[across], values[down], static_cast<int>(own.across.size()),
                       static_cast<int>(own.down.size()), own.centred});
  }
  ParameterBuffer list(state);
  const gpu::ImageList<ImageWeights> images = list.upload_with_list<ImageWeights>(entries);
  const TwoPassLaunch tiling = two_pass_launch_for(state.queue().limits(), job, sizeof(float));
  with_element<TypeSet::filter>(job.source.type, [&](auto element) {
    using Filter = WeightedByImage<decltype(element)>;
    const Filter filter{{}, images, gpu::Divisor(job.source.planes)};
    if (!tiling.fits) return run_line_passes(state, job, filter);
    gpu::launch<TwoPassKernel<Filter, kStretch>>(state.queue(), tiling.shape,
                                                 {tiling.layout, filter});
  });
}

void weigh_separably_on_gpu(ContextState& state, const StencilJob& job,
                            const SeparableWeights& weights) {
  using namespace stencil;
  if (blur_in_registers_on_gpu(state, job, weights)) return;
  const TwoPassLaunch tiling = two_pass_launch_for(state.queue().limits(), job, sizeof(float));
  if (!tiling.fits || std::max(job.size.width, job.size.height) > kMostTapsInParameters ||
      (weights.centred && job.source.type != Type::float32)) {
    return weigh_each_image_on_gpu(state, job, {&weights, 1});
  }
  if (weights.centred) return run_tiles<float, true>(state, tiling, weights);
  with_element<TypeSet::filter>(job.source.type, [&](auto element) {
    run_tiles<decltype(element), false>(state, tiling, weights);
  });
}

}  // namespace subtexel::detail
