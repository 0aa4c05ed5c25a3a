// Lays out the encoder's memory for a list of images, and launches its kernels.
#include "engines/jpeg/dct.hpp"
#include "engines/jpeg/gpu/encoder.hpp"
#include "engines/jpeg/gpu/prefix_sums.hpp"
#include "engines/jpeg/job.hpp"
#include "runtime/parameter_buffer.hpp"
#include "runtime/placer.hpp"
#include "runtime/ragged_blocks.hpp"

namespace subtexel::detail::jpeg {
namespace {

Coder coder_for(const Header& coding, int component) {
  Coder coder{};
  for (int index = 0; index < kCoefficients; ++index) {
    const int zigzag = zigzag_index(index / kBlockSide, index % kBlockSide);
    // The forward DCT's results are 8 times too large, as in libjpeg, so the divisor includes that.
    const int divisor = 8 * coding.tables.quantisers[component][zigzag];
    coder.quantisers[index] = {
        static_cast<std::uint32_t>(divide_up(std::int64_t{1} << 32, divisor)),
        static_cast<std::uint16_t>(divisor / 2), static_cast<std::uint16_t>(zigzag)};
    coder.in_rows[zigzag] = static_cast<std::uint8_t>(index);
  }
  const auto tabulate = [](const HuffmanCode& code, std::uint32_t* codes) {
    code.for_each_code([codes](int symbol, unsigned bits, int length) {
      codes[symbol] = bits << 5 | static_cast<unsigned>(length);
    });
  };
  const CodePair& pair = coding.tables.pairs[coding.components[component].pair];
  tabulate(pair.dc, coder.dc_codes);
  tabulate(pair.ac, coder.ac_codes);
  return coder;
}

Shape mcus_in(Shape image, const Header& coding) {
  const Component& luma = coding.components[0];
  return {divide_up(image.width, kBlockSide * luma.across),
          divide_up(image.height, kBlockSide * luma.down)};
}

std::int64_t place_arrays(EncodeParams& params, std::byte* memory) {
  Placer placer(memory);
  const int runs = params.grid.blocks;
  params.slots = placer.array<std::uint32_t>(std::int64_t{runs} * params.slot_words);
  params.bits = placer.array<std::uint32_t>(round_up(runs, kSeriesAlignment));
  params.bytes = placer.array<std::uint32_t>(round_up(runs, kSeriesAlignment));
  return placer.bytes();
}

}  // namespace

struct Encoding::Queued {
  explicit Queued(ContextState& state) : buffer(state) {}

  ParameterBuffer buffer;
  EncodeParams params{};
  std::vector<int> last_runs;
  std::optional<Workspace> workspace;
  std::optional<Pinned> ends;
  std::optional<Pinned> scans;
};

std::int64_t Encoding::blocks_in(Shape image, const Header& coding) {
  const Shape mcus = mcus_in(image, coding);
  return std::int64_t{round_up(mcus.width * mcus.height, kRunMcus)} * coding.blocks_in_mcu();
}

Encoding::Encoding(ContextState& state, std::span<const Batch> images, const Header& coding)
    : state_(state), queued_(std::make_unique<Queued>(state)) {
  std::vector<Source> sources;
  RaggedBlocks runs;
  for (const Batch& image : images) {
    const Shape mcus = mcus_in({image.width, image.height}, coding);
    sources.push_back({image, gpu::Divisor(mcus.width), mcus.width * mcus.height});
    runs.append(divide_up(sources.back().mcus, kRunMcus));
    queued_->last_runs.push_back(runs.total() - 1);
  }
  ParameterBuffer& buffer = queued_->buffer;
  const Slot source_slot = buffer.add(sources);
  const Slot coders =
      buffer.add(std::vector{coder_for(coding, 0), coder_for(coding, coding.shape.channels - 1)});
  runs.add_to(buffer);
  buffer.upload();

  EncodeParams& params = queued_->params;
  params.sources = buffer[source_slot];
  params.grid = runs.grid(buffer);
  params.coders = buffer[coders];
  params.luma = coding.components[0];
  params.places = coding.blocks_in_mcu();
  params.slot_words = kRunMcus * params.places * kMostBlockWords + 2;
  const Workspace& workspace = queued_->workspace.emplace(state, place_arrays(params, nullptr),
                                                          "encode", "encode it on the CPU");
  place_arrays(params, workspace.data());

  gpu::Queue& queue = state.queue();
  encode_runs(queue, params);
  sum_prefixes(queue, {{params.bits, runs.total()}}, 1);
  count_stuffed_bytes(queue, params);
  sum_prefixes(queue, {{params.bytes, runs.total()}}, 1);
  const std::size_t bytes = static_cast<std::size_t>(runs.total()) * sizeof *params.bytes;
  queued_->ends.emplace(state, bytes).download(params.bytes, bytes);
}

Encoding::~Encoding() = default;

std::vector<std::span<const std::byte>> Encoding::scans() {
  // Unlike a fence, the stream reports a failure of the GPU.
  state_.queue().synchronize();
  const auto* ends = reinterpret_cast<const std::uint32_t*>(queued_->ends->data());
  const std::size_t bytes = ends[queued_->last_runs.back()];
  const Scratch on_gpu(state_, bytes);
  queued_->params.scans = reinterpret_cast<std::uint8_t*>(on_gpu.data());
  write_stuffed_bytes(state_.queue(), queued_->params);
  queued_->workspace.reset();
  Pinned& on_host = queued_->scans.emplace(state_, bytes);
  on_host.download(on_gpu.data(), bytes);
  state_.queue().synchronize();
  std::vector<std::span<const std::byte>> scans;
  const std::byte* begin = on_host.data();
  for (const int last : queued_->last_runs) {
    const std::byte* end = on_host.data() + ends[last];
    scans.emplace_back(std::exchange(begin, end), end);
  }
  return scans;
}

}  // namespace subtexel::detail::jpeg
