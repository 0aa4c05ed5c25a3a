#include "call/recoding.hpp"

#include "call/formats.hpp"
#include "call/packed_rows.hpp"
#include "engines/pointwise/job.hpp"
#include "runtime/scratch.hpp"

namespace subtexel::detail {
namespace {

// Each of the four positions in a Bayer cell forms a lattice of every other row and column, which
// is a strided copy of one of the source's channels.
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
    run_job(state, ConvertJob{colour, lattice(target.main)});
  }
}

void convert_coded(ContextState& state, const CodedBatch& source, const CodedBatch& target,
                   const ConvertOptions& options);

void convert_through_rgb(ContextState& state, const CodedBatch& source, const CodedBatch& target,
                         Type type, const ConvertOptions& options) {
  Batch shape = with_type(target.main, type);
  shape.channels = 3;
  const Temporary rgb(state, shape);
  ConvertOptions half = options;
  half.target = Format::rgb;
  convert_coded(state, source, {rgb.batch()}, half);
  half = options;
  half.source = Format::rgb;
  convert_coded(state, {rgb.batch()}, target, half);
}

// The source or the target, or both, is HSV or Lab.
void convert_colour_space(ContextState& state, const CodedBatch& source, const CodedBatch& target,
                          const ConvertOptions& options) {
  const Run run{source.main, target.main};
  const bool from_rgb = source.coding != Coding::colour_space;
  const Format space = from_rgb ? options.target : options.source;
  const Format other = from_rgb ? options.source : options.target;
  const bool keeps_type = run.source.type == run.target.type;
  if (space == other && keeps_type) return run_job(state, ConvertJob{run.source, run.target});
  if ((other != Format::rgb && other != Format::bgr) || !keeps_type)
    return convert_through_rgb(state, source, target, (from_rgb ? run.target : run.source).type,
                               options);
  with_packed_rows(state, run, [&](const Run& packed) {
    run_job(state, ColourSpaceJob{packed.source, packed.target,
                                  space == Format::hsv ? ColourSpace::hsv : ColourSpace::lab,
                                  from_rgb, other == Format::bgr});
  });
}

// Unpacks the samples if they are packed, and scales them from `bits` bits to a full range. If the
// format changes too, that goes through uint16, or float32 for a floating-point target.
void convert_sensor_bits(ContextState& state, CodedBatch source, const CodedBatch& target,
                         ConvertOptions options) {
  std::optional<Temporary> unpacked;
  if (options.packing) {
    Batch samples = with_type(target.main, Type::uint16);
    samples.channels = 1;
    samples = unpacked.emplace(state, samples).batch();
    with_packed_rows(state, {source.main, samples}, [&](const Run& packed) {
      run_job(state, UnpackJob{packed.source, packed.target, *options.bits, *options.packing});
    });
    source.main = samples;
  }
  const auto stretch = [&, white = static_cast<float>((1 << *options.bits) - 1)](const Batch& to) {
    with_packed_rows(state, {source.main, to}, [&](const Run& packed) {
      run_job(state, StretchJob{packed.source, packed.target, white});
    });
  };
  if (options.source == options.target) return stretch(target.main);
  const bool is_integer = traits_of(target.main.type).is_integer;
  const Temporary full(state, with_type(source.main, is_integer ? Type::uint16 : Type::float32));
  stretch(full.batch());
  source.main = full.batch();
  options.bits.reset();
  options.packing.reset();
  convert_coded(state, source, target, options);
}

void convert_coded(ContextState& state, const CodedBatch& source, const CodedBatch& target,
                   const ConvertOptions& options) {
  const Batch& pixels = source.main;
  const bool from_pixels = source.coding == Coding::pixels;
  if (options.bits) {
    convert_sensor_bits(state, source, target, options);
  } else if (source.coding == Coding::colour_space || target.coding == Coding::colour_space) {
    convert_colour_space(state, source, target, options);
  } else if (target.coding == Coding::pixels) {
    const Load load = load_for(options, target.main.type);
    if (from_pixels) return run_job(state, ConvertJob{pixels, target.main, load.conversion});
    run_job(state, DecodeJob{source, load, target.main});
  } else if (source.coding == Coding::yuv && target.coding == Coding::yuv) {
    run_job(state,
            RecodeJob{source, target, chroma_filter_for(options), options.range == YuvRange::full});
  } else if (options.source == options.target) {
    run_job(state, ConvertJob{pixels, target.main});
  } else if (from_pixels && target.coding == Coding::bayer) {
    make_mosaic(state, pixels, conversion_for(options, pixels.type).swap, target);
  } else if (from_pixels && pixels.type == target.main.type && pixels.channels > 1) {
    run_job(state,
            EncodeJob{pixels, encoding_for(options), target, options.siting == Siting::left});
  } else {
    convert_through_rgb(state, source, target, target.main.type, options);
  }
}

}  // namespace

void convert_frames(ContextState& state, std::span<const Frame> sources,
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

}  // namespace subtexel::detail
