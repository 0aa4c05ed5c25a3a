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

// Keeping a tile's points saves a seventh of the time, as long as it costs no resident block.
void keep_points_in_shared(const gpu::Limits& limits, DirectParams& params) {
  constexpr int kResidentBlocks = 4;
  const int offset = round_up(params.stage_bytes, gpu::kChunkBytes);
  if (params.job.coordinates.kind == Coordinates::Kind::pairs && params.stage_bytes > 0 &&
      limits.resident_blocks(offset + kPairsBytes, kResidentBlocks) == kResidentBlocks) {
    params.pairs_offset = offset;
  }
}

void gather_on_gpu(ContextState& state, const GatherJob& job) {
  ParameterBuffer buffer(state);
  std::optional<DirectParams> direct = plan_direct(job);
  if (!direct) {
    GatherJob uploaded = job;
    upload_matrices(buffer, uploaded);
    return launch_general(state.queue(), uploaded);
  }
  if (gather_through_textures(state, *direct)) return;
  keep_points_in_shared(state.queue().limits(), *direct);
  upload_matrices(buffer, direct->job);
  launch_direct(state.queue(), *direct);
}

}  // namespace

void run_job(ContextState& state, const GatherJob& job) {
  (state.on_gpu() ? gather_on_gpu : gather_on_cpu)(state, job);
}

}  // namespace subtexel::detail
