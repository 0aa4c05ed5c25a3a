// convert() where either side is YUV or a Bayer mosaic.
#include <deque>

#include "base/checks.hpp"
#include "call/formats.hpp"
#include "engines/pointwise/job.hpp"
#include "engines/pointwise/kernels.hpp"

namespace subtexel {
namespace detail {
namespace {

// Each of a mosaic's four lattices is a copy of one channel.
void make_mosaic(ContextState& state, const Batch& source, bool blue_first,
                 const CodedBatch& target) {
  for (int cell = 0; cell < 4; ++cell) {
    const int x = cell % 2;
    const int y = cell / 2;
    const auto lattice = [&](const Batch& whole) {
      Batch part = cropped(whole, {x, y, whole.width, whole.height});
      part.width = divide_up(part.width, 2);
      part.height = divide_up(part.height, 2);
      part.pixel_stride *= 2;
      part.row_stride *= 2;
      part.channels = 1;
      return part;
    };
    const int channel = target.is_green(x, y) ? 1 : (target.is_red_row(y) != blue_first ? 0 : 2);
    Batch colour = lattice(source);
    if (source.channels > 1) colour.data += channel * source.channel_stride;
    convert_batch(state, colour, lattice(target.main));
  }
}

void convert_coded(ContextState& state, const CodedBatch& source, const CodedBatch& target,
                   const ConvertOptions& options);

void convert_through_rgb(ContextState& state, const CodedBatch& source, const CodedBatch& target,
                         const ConvertOptions& options) {
  Batch shape = target.main;
  shape.channels = 3;
  const Temporary rgb(state, shape);
  ConvertOptions half = options;
  half.target = Format::rgb;
  convert_coded(state, source, {rgb.batch()}, half);
  half = options;
  half.source = Format::rgb;
  convert_coded(state, {rgb.batch()}, target, half);
}

void convert_coded(ContextState& state, const CodedBatch& source, const CodedBatch& target,
                   const ConvertOptions& options) {
  const Batch& pixels = source.main;
  const bool from_pixels = source.coding == Coding::pixels;
  if (target.coding == Coding::pixels) {
    const Decoding decoding = decoding_for(options, target.main.type);
    if (from_pixels) return convert_batch(state, pixels, target.main, decoding.conversion);
    (state.on_gpu() ? decode_on_gpu : decode_on_cpu)(state, source, decoding, target.main);
  } else if (source.coding == Coding::yuv && target.coding == Coding::yuv) {
    convert_batch(state, pixels, target.main);
    (state.on_gpu() ? copy_chroma_on_gpu : copy_chroma_on_cpu)(state, source, target);
  } else if (options.source == options.target) {
    convert_batch(state, pixels, target.main);
  } else if (from_pixels && target.coding == Coding::bayer) {
    make_mosaic(state, pixels, conversion_for(options, pixels.type).swap, target);
  } else if (from_pixels && pixels.type == Type::uint8 && pixels.channels > 1) {
    (state.on_gpu() ? encode_on_gpu : encode_on_cpu)(state, pixels, encoding_for(options), target);
  } else {
    convert_through_rgb(state, source, target, options);
  }
}

void convert_on_device(ContextState& state, std::span<const Frame> sources,
                       std::span<const Frame> targets, const ConvertOptions& options) {
  const auto pair_at = [&](std::size_t index) {
    return std::pair(coded_batch_of("convert: source", sources[index], options.source),
                     coded_batch_of("convert: target", targets[index], options.target));
  };
  for (std::size_t next = 0; next < sources.size();) {
    auto run = pair_at(next++);
    for (auto longer = run; next < sources.size(); ++next, run = longer) {
      const auto [source, target] = pair_at(next);
      if (!try_to_append(longer.first, source) || !try_to_append(longer.second, target)) break;
    }
    convert_coded(state, run.first, run.second, options);
  }
}

/// Frames of the same shapes as some others, on the context's device.
class StandIns {
 public:
  StandIns(ContextState& state, std::span<const Frame> originals) {
    for (const Frame& original : originals) {
      const auto plane = [&](std::size_t index) {
        const ImageView& like = original.planes()[index];
        std::uint8_t* data = memory_.emplace_back(state, batch_of(like)).batch().data;
        return ImageView::interleaved(data, like.type(), like.shape()).on(state.device());
      };
      const std::size_t count = original.planes().size();
      frames.push_back(count == 1   ? Frame(plane(0))
                       : count == 2 ? Frame(plane(0), plane(1))
                                    : Frame(plane(0), plane(1), plane(2)));
    }
  }

  std::vector<Frame> frames;

 private:
  std::deque<Temporary> memory_;
};

void copy_planes(Context& context, Views sources, Views targets) {
  for (std::size_t index = 0; index < sources.size(); ++index)
    copy(context, sources[index], targets[index]);
}

}  // namespace
}  // namespace detail

void convert(Context& context, const Frame& source, const Frame& target,
             const ConvertOptions& options) {
  convert(context, std::span(&source, 1), std::span(&target, 1), options);
}

void convert(Context& context, std::span<const Frame> sources, std::span<const Frame> targets,
             const ConvertOptions& options) {
  using namespace detail;
  ContextState& state = ContextState::of(context);
  check_counts("convert", sources.size(), targets.size());
  check_known(options.matrix, options.range, options.chroma);
  for (std::size_t index = 0; index < sources.size(); ++index)
    check_conversion(sources[index], targets[index], options);
  const std::vector<ImageView> read = planes_of(sources);
  const std::vector<ImageView> written = planes_of(targets);
  for (const ImageView& plane : written) check_output("convert", plane);
  const auto [up, down] = check_crossing("convert", state, read, written);
  if (down) {
    const StandIns results(state, targets);
    convert_on_device(state, sources, results.frames, options);
    copy_planes(context, planes_of(results.frames), written);
  } else if (up || may_overlap(read, written)) {
    const StandIns copies(state, sources);
    copy_planes(context, read, planes_of(copies.frames));
    convert_on_device(state, copies.frames, targets, options);
  } else {
    convert_on_device(state, sources, targets, options);
  }
}

}  // namespace subtexel
