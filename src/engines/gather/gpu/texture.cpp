#include "engines/gather/gpu/texture.hpp"

#include <algorithm>
#include <random>
#include <vector>

#include "call/sampling.hpp"
#include "engines/gather/gpu/tiling.hpp"
#include "runtime/scratch.hpp"

namespace subtexel::detail::gather {
namespace {

using gpu::TextureShape;

class Texture final : public Plan {
 public:
  Texture(gpu::Queue& queue, const TextureShape& shape)
      : queue_(queue), handle_(queue.create_texture(shape)) {}
  Texture(const Texture&) = delete;
  Texture& operator=(const Texture&) = delete;
  ~Texture() override {
    if (!immortal_) queue_.release_texture(handle_);
  }

  [[nodiscard]] std::size_t bytes() const override { return sizeof *this; }
  [[nodiscard]] std::uint64_t handle() const { return handle_; }
  void keep_forever() { immortal_ = true; }

 private:
  gpu::Queue& queue_;
  std::uint64_t handle_;
  bool immortal_ = false;
};

struct Verdict final : Plan {
  [[nodiscard]] std::size_t bytes() const override { return sizeof *this; }
  bool agrees = false;
};

TextureShape shape_of(const Batch& images, int item) {
  return {images.origin(item),
          images.type,
          {images.width, images.height, images.channels},
          images.row_stride};
}

bool can_be_textures(const Batch& images) {
  return images.channels != 3 && images.type != Type::float16 &&
         std::max(images.width, images.height) <= TextureShape::kMaxSide &&
         images.row_stride >= images.row_size() && images.row_stride <= TextureShape::kMaxPitch &&
         images.row_stride % TextureShape::kPitchAlignment == 0 &&
         reinterpret_cast<std::intptr_t>(images.data) % TextureShape::kAlignment == 0 &&
         (images.images == 1 || images.image_stride % TextureShape::kAlignment == 0);
}

// Samples noise on a slanted grid, with the unit and without.
bool unit_agrees(ContextState& state, Type type, int channels) {
  constexpr int kSide = 32;
  constexpr int kSamples = 64;
  gpu::Queue& queue = state.queue();
  std::vector<float> noise((kSide * kSide + TextureShape::kAlignment) * 4);
  std::minstd_rand random;
  for (float& value : noise) {
    const auto bits = static_cast<std::uint32_t>(random() ^ random() << 16);
    value = type == Type::float32 ? static_cast<float>(bits) * 0x1p-32F : float_with_bits(bits);
  }
  const Batch block = batch_of(
      ImageView::interleaved(noise.data(), Type::float32, {static_cast<int>(noise.size()), 1}));
  const Temporary memory(state, block);
  std::uint8_t* texels = memory.batch().data;
  queue.copy({texels, block.row_size(), noise.data(), block.row_size(), block.row_size(), 1});
  texels += -reinterpret_cast<std::intptr_t>(texels) & (TextureShape::kAlignment - 1);
  const Batch image = batch_of(ImageView::interleaved(texels, type, {kSide, kSide, channels}));
  const Texture texture(queue, shape_of(image, 0));

  std::vector<float> results[2];
  for (const bool hardware : {false, true}) {
    std::vector<float>& result = results[hardware ? 1 : 0];
    result.resize(static_cast<std::size_t>(kSamples) * kSamples * static_cast<unsigned>(channels));
    const Batch host = batch_of(
        ImageView::interleaved(result.data(), Type::float32, {kSamples, kSamples, channels}));
    const Temporary target(state, host);
    GatherJob job{
        image, source_for(image, 0, {.precision = Precision::texture}), target.batch(), 0, {}};
    job.coordinates.matrices[0] = {{0.4321, 0.0371, 0, 0.0293, 0.4457, 0, 0, 0, 1}};
    DirectParams params = plan_direct(job).value();
    params.texture = hardware ? texture.handle() : 0;
    launch_direct(queue, params);
    queue.copy(
        {host.data, host.row_size(), job.target.data, host.row_size(), host.row_size(), kSamples});
    queue.synchronize();
  }
  const float bound = type == Type::float32 ? 0x1p-22F : 0;
  return std::ranges::equal(results[0], results[1],
                            [bound](float a, float b) { return std::abs(a - b) <= bound; });
}

// No document fixes the unit's arithmetic, so each context tries it before trusting it.
bool is_trusted(ContextState& state, Type type, int channels) {
  const PlanKey key{static_cast<int>(PlanKind::texture_verdict), static_cast<int>(type), channels};
  if (const Plan* known = state.plans().find(key))
    return static_cast<const Verdict*>(known)->agrees;
  auto verdict = std::make_unique<Verdict>();
  state.queue().run_aside([&] { verdict->agrees = unit_agrees(state, type, channels); });
  const bool agrees = verdict->agrees;
  state.plans().insert(key, std::move(verdict));
  state.plans().pin(key);
  return agrees;
}

bool is_wanted(const GatherJob& job, Fetch fetch) {
  // Below this, making a texture object for new memory costs more than the unit saves. Its floats
  // differ in the last place, so they must be asked for.
  constexpr std::int64_t kLeastPixels = 1 << 20;
  if (!job.source.texture_weights || fetch == Fetch::global) return false;
  return fetch == Fetch::texture ||
         (job.images.type != Type::float32 &&
          std::int64_t{job.target.width} * job.target.height >= kLeastPixels);
}

}  // namespace

bool gather_through_textures(ContextState& state, const DirectParams& params, Fetch fetch) {
  const Batch& images = params.job.images;
  if (!is_wanted(params.job, fetch) || !can_be_textures(images) ||
      !is_trusted(state, images.type, images.channels)) {
    return false;
  }
  gpu::Queue& queue = state.queue();
  const bool capturing = queue.capturing();
  for (int item = 0; item < images.images; ++item) {
    const TextureShape shape = shape_of(images, item);
    const PlanKey key{static_cast<int>(PlanKind::texture),
                      reinterpret_cast<std::intptr_t>(shape.data),
                      static_cast<int>(shape.type),
                      images.width,
                      images.height,
                      images.channels,
                      shape.pitch};
    Plan* cached = state.plans().find(key);
    if (cached == nullptr)
      cached = state.plans().insert(key, std::make_unique<Texture>(queue, shape));
    auto& texture = static_cast<Texture&>(*cached);
    DirectParams one = params;
    one.texture = texture.handle();
    one.job.images.data = images.origin(item);
    one.job.target.data = params.job.target.origin(item);
    one.job.target.images = 1;
    one.job.coordinates.matrices[0] = params.job.coordinates.matrix(item);
    launch_direct(queue, one);
    if (capturing) {
      state.plans().pin(key);
      texture.keep_forever();
    } else {
      queue.mark_tables_used();
    }
  }
  return true;
}

}  // namespace subtexel::detail::gather
