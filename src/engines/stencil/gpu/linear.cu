// Gaussian and separable weights.
#include "engines/stencil/gpu/small_gaussian.hpp"
#include "engines/stencil/gpu/stretches.hpp"
#include "engines/stencil/gpu/two_passes.hpp"
#include "engines/stencil/kernels.hpp"
#include "runtime/parameter_buffer.hpp"

namespace subtexel::detail {
namespace stencil {
namespace {

struct InParameters {
  static constexpr int kMostTaps = 128;
  using Blocks = ManyBlocks;

  [[nodiscard]] SUBTEXEL_DEVICE float at(Direction direction, int tap) const {
    return direction == Direction::down ? down[tap] : across[tap];
  }

  float across[kMostTaps];
  float down[kMostTaps];
};

struct InMemory {
  using Blocks = TapBlocks<8, 1>;

  [[nodiscard]] SUBTEXEL_DEVICE float at(Direction direction, int tap) const {
    return gpu::load_at(direction == Direction::down ? down : across, tap);
  }

  const float* across;
  const float* down;
};

template <class T, bool Centred, class Weights>
struct Weighted {
  using Element = T;
  using Value = float;

  static SUBTEXEL_DEVICE float lift(T element) { return to_float(element); }

  template <int Outputs, class Read>
  SUBTEXEL_DEVICE void pass(Direction direction, const Read& read, int taps,
                            float (&sums)[Outputs]) const {
    float bases[Outputs] = {};
    SUBTEXEL_UNROLL
    for (int i = 0; i < Outputs; ++i) {
      sums[i] = 0;
      if constexpr (Centred) bases[i] = base_for(read(i + (taps >> 1)));
    }
    add_weighted<typename Weights::Blocks>(
        read, taps, [&](int tap) { return weights.at(direction, tap); },
        [&](int output, float value) { return Centred ? value - bases[output] : value; }, sums);
    if constexpr (Centred) {
      SUBTEXEL_UNROLL
      for (int i = 0; i < Outputs; ++i) sums[i] += bases[i];
    }
  }

  template <int Outputs, class Write>
  static SUBTEXEL_DEVICE void finish(Type type, const float (&sums)[Outputs], const Write& write) {
    write_sums(type, sums, write);
  }

  Weights weights;
};

template <class T, bool Centred>
void run_tiles(ContextState& state, const TwoPassLaunch& tiling, const SeparableWeights& weights) {
  Weighted<T, Centred, InParameters> filter{};
  std::copy(weights.across.begin(), weights.across.end(), filter.weights.across);
  std::copy(weights.down.begin(), weights.down.end(), filter.weights.down);
  using Kernel = TwoPassKernel<decltype(filter), Centred ? kStretch : kTileRows>;
  gpu::launch<Kernel>(state.queue(), tiling.shape, {tiling.layout, filter});
}

template <class T, bool Centred>
void run_lines(ContextState& state, const StencilJob& job, const SeparableWeights& weights) {
  ParameterBuffer buffer(state);
  const Slot<float> across = buffer.add(weights.across);
  const Slot<float> down = buffer.add(weights.down);
  buffer.upload();
  run_line_passes(state, job, Weighted<T, Centred, InMemory>{{buffer[across], buffer[down]}});
}

}  // namespace
}  // namespace stencil

void weigh_separably_on_gpu(ContextState& state, const StencilJob& job,
                            const SeparableWeights& weights) {
  using namespace stencil;
  if (blur_in_registers_on_gpu(state, job, weights)) return;
  const TwoPassLaunch tiling = two_pass_launch_for(state.queue().limits(), job, sizeof(float));
  const bool tiled =
      tiling.fits && std::max(job.size.width, job.size.height) <= InParameters::kMostTaps;
  with_element<TypeSet::filter>(job.source.type, [&](auto element) {
    using T = decltype(element);
    if (!weights.centred) {
      return tiled ? run_tiles<T, false>(state, tiling, weights)
                   : run_lines<T, false>(state, job, weights);
    }
    if (tiled && std::is_same_v<T, float>) return run_tiles<float, true>(state, tiling, weights);
    run_lines<T, true>(state, job, weights);
  });
}

}  // namespace subtexel::detail
