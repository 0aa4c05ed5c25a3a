// Gaussian and separable weights.
#include "engines/stencil/gpu/small_gaussian.hpp"
#include "engines/stencil/gpu/stretches.hpp"
#include "engines/stencil/gpu/two_passes.hpp"
#include "engines/stencil/gpu/weights.hpp"
#include "engines/stencil/kernels.hpp"

namespace subtexel::detail {
namespace stencil {
namespace {

struct InParameters {
  static constexpr int kMostTaps = 128;
  using Blocks = ManyBlocks;

  [[nodiscard]] SUBTEXEL_DEVICE float at(Axis axis, int tap) const {
    return axis == Axis::down ? down[tap] : across[tap];
  }

  float across[kMostTaps];
  float down[kMostTaps];
};

struct InMemory {
  using Blocks = TapBlocks<8, 1>;

  [[nodiscard]] SUBTEXEL_DEVICE float at(Axis axis, int tap) const {
    return gpu::load_at(axis == Axis::down ? down : across, tap);
  }

  const float* across;
  const float* down;
};

template <class T, bool Centred, class Weights>
struct Weighted {
  using Element = T;
  using Value = float;

  static SUBTEXEL_DEVICE float lift(T element) { return to_float(element); }

  template <int Run, class Read>
  SUBTEXEL_DEVICE void pass(Axis axis, const Read& read, int taps, float (&sums)[Run]) const {
    float bases[Run] = {};
    SUBTEXEL_UNROLL
    for (int i = 0; i < Run; ++i) {
      sums[i] = 0;
      if constexpr (Centred) bases[i] = base_for(read(i + (taps >> 1)));
    }
    add_weighted<typename Weights::Blocks>(
        read, taps, [&](int tap) { return weights.at(axis, tap); },
        [&](int output, float value) { return Centred ? value - bases[output] : value; }, sums);
    if constexpr (Centred) {
      SUBTEXEL_UNROLL
      for (int i = 0; i < Run; ++i) sums[i] += bases[i];
    }
  }

  template <int Run, class Write>
  static SUBTEXEL_DEVICE void finish(Type type, const float (&sums)[Run], const Write& write) {
    write_sums(type, sums, write);
  }

  Weights weights;
};

template <class T, bool Centred>
void run_tiles(ContextState& state, const TwoPassPlan& plan, const SeparableWeights& weights) {
  Weighted<T, Centred, InParameters> filter{};
  std::copy(weights.across.begin(), weights.across.end(), filter.weights.across);
  std::copy(weights.down.begin(), weights.down.end(), filter.weights.down);
  using Kernel = TwoPassKernel<decltype(filter), Centred ? kRun : kTileRows>;
  gpu::launch<Kernel>(state.queue(), plan.shape, {plan.layout, filter});
  state.last_kernel = "gpu_stencil_tiles";
}

template <class T, bool Centred>
void run_lines(ContextState& state, const StencilJob& job, const SeparableWeights& weights) {
  const UploadedWeights across(state, weights.across);
  const UploadedWeights down(state, weights.down);
  run_line_passes(state, job, Weighted<T, Centred, InMemory>{{across.data(), down.data()}});
}

}  // namespace
}  // namespace stencil

void weigh_separably_on_gpu(ContextState& state, const StencilJob& job,
                            const SeparableWeights& weights) {
  using namespace stencil;
  if (blur_in_registers_on_gpu(state, job, weights)) return;
  const TwoPassPlan plan = plan_two_passes(state.queue().limits(), job, sizeof(float));
  const bool tiled =
      plan.fits && std::max(job.size.width, job.size.height) <= InParameters::kMostTaps;
  with_filter_element(job.source.type, [&](auto element) {
    using T = decltype(element);
    if (!weights.centred) {
      return tiled ? run_tiles<T, false>(state, plan, weights)
                   : run_lines<T, false>(state, job, weights);
    }
    if (tiled && std::is_same_v<T, float>) return run_tiles<float, true>(state, plan, weights);
    run_lines<T, true>(state, job, weights);
  });
}

}  // namespace subtexel::detail
