// Linear sampling through the GPU's texture unit, for Precision::texture. It is used only after a
// trial has shown that the unit agrees with the same arithmetic in software. The trial's verdict
// and each image's texture object are cached as plans.

#include "engines/gather/gpu/texture.hpp"

#include <algorithm>
#include <random>
#include <vector>

#include "engines/gather/gpu/tiling.hpp"
#include "runtime/scratch.hpp"
#include "runtime/table.hpp"

namespace subtexel::detail::gather {
namespace {

using gpu::TextureShape;

struct TextureKey {
  static constexpr Residence kResidence = Residence::handle;

  bool operator==(const TextureKey&) const = default;

  TextureShape shape;
};

struct TexturePlan final : Plan {
  TexturePlan(gpu::Queue& queue, const TextureShape& shape) : texture(queue, shape) {}

  [[nodiscard]] std::size_t bytes() const override { return sizeof *this; }
  [[nodiscard]] std::string describe() const override { return "gather: a texture object"; }

  Texture texture;
};

struct VerdictKey {
  static constexpr Residence kResidence = Residence::host;

  bool operator==(const VerdictKey&) const = default;

  Type type;
  int channels;
};

struct Verdict final : Plan {
  [[nodiscard]] std::size_t bytes() const override { return sizeof *this; }
  [[nodiscard]] std::string describe() const override {
    return agrees ? "gather: the texture unit agrees" : "gather: the texture unit differs";
  }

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

// Samples noise on a slanted grid, once with the texture unit and once in software, and compares.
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
    job.coordinates.matrices.first = {{0.4321, 0.0371, 0, 0.0293, 0.4457, 0, 0, 0, 1}};
    DirectParams params = plan_direct(queue.limits(), job).value();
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
  const auto verdict = state.plans().lease(VerdictKey{type, channels}, [&] {
    auto found = std::make_unique<Verdict>();
    state.queue().run_aside([&] { found->agrees = unit_agrees(state, type, channels); });
    return found;
  });
  return verdict->agrees;
}

bool is_wanted(const GatherJob& job) {
  // For a smaller target, creating a texture object costs more than the unit saves. The unit's
  // float32 results may differ in the last place, so that type needs an explicit Fetch::texture.
  constexpr std::int64_t kLeastPixels = 1 << 20;
  if (!job.source.texture_weights || job.fetch == Fetch::global) return false;
  return job.fetch == Fetch::texture ||
         (job.images.type != Type::float32 &&
          std::int64_t{job.target.width} * job.target.height >= kLeastPixels);
}

}  // namespace

bool gather_through_textures(ContextState& state, const DirectParams& params) {
  const Batch& images = params.job.images;
  if (!is_wanted(params.job) || !can_be_textures(images) ||
      !is_trusted(state, images.type, images.channels)) {
    return false;
  }
  gpu::Queue& queue = state.queue();
  for (int item = 0; item < images.images; ++item) {
    const TextureShape shape = shape_of(images, item);
    const auto plan = state.plans().lease(
        TextureKey{shape}, [&] { return std::make_unique<TexturePlan>(queue, shape); });
    DirectParams one = params;
    one.texture = plan->texture.handle();
    one.job.images = sliced_images(images, item);
    one.job.target = sliced_images(params.job.target, item);
    one.job.coordinates.matrices = {params.job.coordinates.matrices[item]};
    launch_direct(queue, one);
  }
  return true;
}

}  // namespace subtexel::detail::gather
