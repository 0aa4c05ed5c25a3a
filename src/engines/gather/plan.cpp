// Chooses a job's kernel.
#include "engines/gather/gpu/texture.hpp"
#include "engines/gather/gpu/tiling.hpp"
#include "engines/gather/kernels.hpp"
#include "runtime/parameter_buffer.hpp"

namespace subtexel::detail {
namespace {

using namespace gather;

void upload_matrices(ParameterBuffer& buffer, GatherJob& job) {
  gpu::ImageList<Homography>& matrices = job.coordinates.matrices;
  if (matrices.entries == nullptr) return;
  matrices = buffer.upload_with_list(
      std::span(matrices.entries, static_cast<std::size_t>(job.images.images)));
}

void gather_on_gpu(ContextState& state, const GatherJob& job) {
  ParameterBuffer buffer(state);
  std::optional<DirectParams> direct = plan_direct(state.queue().limits(), job);
  if (!direct) {
    GatherJob uploaded = job;
    upload_matrices(buffer, uploaded);
    return launch_general(state.queue(), {uploaded}, job.target);
  }
  if (gather_through_textures(state, *direct)) return;
  upload_matrices(buffer, direct->job);
  launch_direct(state.queue(), *direct);
}

// Runs all jobs in one launch of the general kernel. That takes a list with one entry for each
// image, so batches are split into single images.
void gather_list_on_gpu(ContextState& state, std::span<const GatherJob> jobs) {
  std::vector<GatherJob> entries;
  entries.reserve(jobs.size());
  Batch largest{};
  for (const GatherJob& job : jobs) {
    largest.width = std::max(largest.width, job.target.width);
    largest.height = std::max(largest.height, job.target.height);
    for (int item = 0; item < job.images.images; ++item) {
      GatherJob& entry = entries.emplace_back(job);
      entry.images = sliced_images(job.images, item);
      entry.target = sliced_images(job.target, item);
      entry.coordinates.matrices = {job.coordinates.matrices[item]};
      if (job.coarse.images.data != nullptr)
        entry.coarse.images = sliced_images(job.coarse.images, item);
    }
  }
  largest.images = static_cast<int>(entries.size());
  ParameterBuffer buffer(state);
  launch_general(state.queue(), buffer.upload_with_list<GatherJob>(entries), largest);
}

}  // namespace

void run_jobs(ContextState& state, std::span<const GatherJob> jobs) {
  // The direct kernels are worth a launch each for a few jobs, such as the planes of a batch.
  constexpr std::size_t kMostLaunches = 4;
  const bool have_one_type = std::ranges::all_of(
      jobs, [&](const GatherJob& job) { return job.source.type == jobs.front().source.type; });
  if (state.on_gpu() && jobs.size() > kMostLaunches && have_one_type)
    return gather_list_on_gpu(state, jobs);
  for (const GatherJob& job : jobs) (state.on_gpu() ? gather_on_gpu : gather_on_cpu)(state, job);
}

void run_job(ContextState& state, GatherJob job, Hole hole) {
  if (!state.on_gpu()) return gather_valid_on_cpu(state, job, hole);
  ParameterBuffer buffer(state);
  upload_matrices(buffer, job);
  gather_valid_on_gpu(state, job, hole);
}

}  // namespace subtexel::detail
