#include "call/blurring.hpp"

#include "call/channels.hpp"
#include "engines/pointwise/job.hpp"
#include "engines/separable/job.hpp"

namespace subtexel::detail {
namespace {

// Most 8-bit Gaussians run as resizes that keep the size, which on a GPU use the tensor cores. That
// needs each window's taps to be contiguous pixels of the image, which rules out constant and
// wrapped borders. The sides are bounded because the weight tables have a row for each output.
bool suits_separable_engine(const StencilJob& job, Window size) {
  constexpr int kMostTaps = 63;
  constexpr int kLongestSide = 1 << 16;
  return job.source.type == Type::uint8 && job.border != Border::constant &&
         job.border != Border::wrap && std::max(size.width, size.height) <= kMostTaps &&
         std::max(job.source.width, job.source.height) <= kLongestSide;
}

bool copies(const ImageGaussian& gaussian) {
  return gaussian.size.width == 1 && gaussian.size.height == 1;
}

RoutedRecipe as_copy(const Run& run) {
  const Batch& source = run.source;
  return {{.x = Axis::unchanged(source.width), .y = Axis::unchanged(source.height)},
          {{source}, {0, 0, source.width, source.height}, run.target}};
}

RoutedRecipe as_resize(const Run& run, const ImageGaussian& gaussian, Border border) {
  RoutedRecipe image = as_copy(run);
  Recipe& recipe = image.recipe;
  recipe.method = Method::fixed_point;
  recipe.antialias = false;
  recipe.border = border;
  recipe.x.blur_taps = gaussian.size.width;
  recipe.x.sigma = gaussian.sigmas.across;
  recipe.y.blur_taps = gaussian.size.height;
  recipe.y.sigma = gaussian.sigmas.down;
  return image;
}

// The stencil engine cannot skip images of a batch. So those that suit the separable engine get a
// 1x1 window there, and the separable engine then overwrites their results.
void blur_job_by_image(ContextState& state, StencilJob job,
                       std::span<const ImageGaussian> gaussians) {
  std::vector<RoutedRecipe> resizes;
  std::vector<ImageGaussian> stencils;
  job.size = 1;
  for (const ImageGaussian& gaussian : gaussians) {
    const Run image = sliced_images(Run{job.source, job.target}, static_cast<int>(stencils.size()));
    const bool is_resize = suits_separable_engine(job, gaussian.size);
    if (is_resize && !copies(gaussian)) resizes.push_back(as_resize(image, gaussian, job.border));
    const Window size = is_resize ? Window(1) : gaussian.size;
    stencils.push_back({gaussian.sigmas, size});
    job.size = {std::max(job.size.width, size.width), std::max(job.size.height, size.height)};
  }
  if (job.area() > 1) run_job(state, job, std::span<const ImageGaussian>(stencils));
  if (!resizes.empty()) run_job(state, ResizeJob::plain(resizes));
}

}  // namespace

void blur_run(ContextState& state, const Run& run, const Surroundings& surroundings,
              GaussianSigmas sigmas) {
  filter_run(state, run, surroundings, [&](const StencilJob& job) {
    if (!suits_separable_engine(job, job.size)) return run_job(state, job, sigmas);
    const RoutedRecipe image = as_resize({job.source, job.target}, {sigmas, job.size}, job.border);
    run_job(state, ResizeJob::plain({&image, 1}));
  });
}

void blur_each_image(ContextState& state, const Run& run, Surroundings surroundings,
                     std::span<const ImageGaussian> gaussians) {
  if (state.on_gpu() && !std::ranges::all_of(gaussians, copies)) {
    filter_run(state, run, surroundings,
               [&](const StencilJob& job) { blur_job_by_image(state, job, gaussians); });
  }
  std::vector<RoutedRecipe> unchanged;
  for (int index = 0; index < run.source.images; ++index) {
    const ImageGaussian& gaussian = gaussians[static_cast<std::size_t>(index)];
    const Run image = sliced_images(run, index);
    surroundings.size = gaussian.size;
    if (!copies(gaussian)) {
      if (!state.on_gpu()) blur_run(state, image, surroundings, gaussian.sigmas);
    } else if (state.on_gpu()) {
      unchanged.push_back(as_copy(goes_by_planes(image.source) ? split_channels(image) : image));
    } else {
      run_job(state, ConvertJob{image.source, image.target});
    }
  }
  if (!unchanged.empty()) run_job(state, ResizeJob::plain(unchanged));
}

}  // namespace subtexel::detail
