// Chooses a job's device and kernel. Only a Gaussian's weights are worth caching.
#include <deque>

#include <fmt/format.h>

#include "base/gaussian.hpp"
#include "engines/stencil/kernels.hpp"

namespace subtexel::detail {
namespace {

// Up to this many taps, the float32 rounding errors of two passes leave a flat 16-bit image within
// half a level. Longer windows need centred weights to keep it flat.
constexpr int kMostPlainTaps = 101;

bool is_centred(Type type, Window size) {
  return type == Type::float32 || std::max(size.width, size.height) > kMostPlainTaps;
}

struct GaussianKey {
  static constexpr Residence kResidence = Residence::host;

  bool operator==(const GaussianKey&) const = default;

  double sigma;
  int taps;
};

struct GaussianPlan final : Plan {
  explicit GaussianPlan(const std::vector<double>& exact) : weights(exact.begin(), exact.end()) {}

  [[nodiscard]] std::size_t bytes() const override { return weights.size() * sizeof(float); }
  [[nodiscard]] std::string describe() const override {
    return fmt::format("stencil: a Gaussian of {} taps", weights.size());
  }

  std::vector<float> weights;
};

Lease<GaussianPlan> lease_gaussian(ContextState& state, double sigma, int taps) {
  return state.plans().lease(GaussianKey{sigma, taps}, [&] {
    return std::make_unique<GaussianPlan>(gaussian_weights(sigma, taps));
  });
}

}  // namespace

void run_job(ContextState& state, const StencilJob& job, const SeparableWeights& weights) {
  (state.on_gpu() ? weigh_separably_on_gpu : weigh_separably_on_cpu)(state, job, weights);
}

void run_job(ContextState& state, const StencilJob& job, GaussianSigmas sigmas) {
  const auto across = lease_gaussian(state, sigmas.across, job.size.width);
  const auto down = lease_gaussian(state, sigmas.down, job.size.height);
  run_job(state, job,
          SeparableWeights{across->weights, down->weights, is_centred(job.source.type, job.size)});
}

void run_job(ContextState& state, const StencilJob& job, std::span<const ImageGaussian> gaussians) {
  std::deque<GaussianPlan> plans;
  const auto weights_of = [&](double sigma, int taps) -> std::span<const float> {
    return plans.emplace_back(gaussian_weights(sigma, taps)).weights;
  };
  std::vector<SeparableWeights> weights;
  for (const auto& [sigmas, size] : gaussians) {
    weights.push_back({weights_of(sigmas.across, size.width), weights_of(sigmas.down, size.height),
                       is_centred(job.source.type, size)});
  }
  weigh_each_image_on_gpu(state, job, weights);
}

void run_job(ContextState& state, const StencilJob& job, WindowWeights window) {
  (state.on_gpu() ? correlate_on_gpu : correlate_on_cpu)(state, job, window.weights);
}

void run_job(ContextState& state, const StencilJob& job, Reduction reduction) {
  (state.on_gpu() ? reduce_on_gpu : reduce_on_cpu)(state, job, reduction);
}

void run_job(ContextState& state, const StencilJob& job, Gradient output) {
  (state.on_gpu() ? sobel_on_gpu : sobel_on_cpu)(state, job, output);
}

void run_job(ContextState& state, const StencilJob& job, Median /*median*/) {
  const int side = job.size.width;
  // A GPU has enough registers for the 9x9 network too. It is slow to compile, so only bytes get
  // it.
  const bool fits_registers = state.on_gpu() && side == 9 && job.source.type == Type::uint8;
  if (side == job.size.height && (is_small_side(side) || fits_registers))
    return (state.on_gpu() ? small_median_on_gpu : small_median_on_cpu)(state, job);
  if (!state.on_gpu() && job.source.type == Type::uint8 && job.area() <= INT16_MAX)
    return byte_median_on_cpu(state, job);
  (state.on_gpu() ? any_median_on_gpu : any_median_on_cpu)(state, job);
}

void run_job(ContextState& state, const StencilJob& job, ValidMedian median) {
  (state.on_gpu() ? valid_median_on_gpu : valid_median_on_cpu)(state, job, median.hole);
}

void run_job(ContextState& state, const StencilJob& job, const FootprintExtreme& filter) {
  (state.on_gpu() ? footprint_on_gpu : footprint_on_cpu)(state, job, filter);
}

void run_job(ContextState& state, const StencilJob& job, const Bilateral& filter) {
  (state.on_gpu() ? bilateral_on_gpu : bilateral_on_cpu)(state, job, filter);
}

void run_job(ContextState& state, const StencilJob& job, const Edges& edges) {
  (state.on_gpu() ? find_edges_on_gpu : find_edges_on_cpu)(state, job, edges);
}

void run_job(ContextState& state, const StencilJob& job, PyramidStep /*step*/) {
  (state.on_gpu() ? pyramid_step_on_gpu : pyramid_step_on_cpu)(state, job);
}

void run_job(ContextState& state, const StencilJob& job, Integral /*integral*/) {
  (state.on_gpu() ? integral_on_gpu : integral_on_cpu)(state, job);
}

void run_job(ContextState& state, const StencilJob& job, AlphaStep step) {
  (state.on_gpu() ? alpha_step_on_gpu : alpha_step_on_cpu)(state, job, step);
}

}  // namespace subtexel::detail
