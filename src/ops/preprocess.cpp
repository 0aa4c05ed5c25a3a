#include "subtexel/preprocess.hpp"

#include "base/fail.hpp"
#include "call/checks.hpp"
#include "call/formats.hpp"
#include "call/geometry.hpp"
#include "call/preprocessing.hpp"
#include "call/recoding.hpp"
#include "runtime/temporaries.hpp"

namespace subtexel {
namespace detail {
namespace {

CodedBatch checked_source(const ContextState& state, std::span<const Frame> sources,
                          std::size_t index, Format format) try {
  check_device("preprocess", state, "input", sources[index].planes(), state.device());
  const CodedBatch source = coded_batch_of("preprocess: source", sources[index], format);
  check_pixel_type("preprocess", source.main.type);
  if (const Type first = sources.front().planes().front().type(); source.main.type != first) {
    fail(ErrorCode::unsupported_type,
         "preprocess: the type is {}, but the first image's is {}; give them one type",
         name_of(source.main.type), name_of(first));
  }
  return source;
} catch (const Error& error) {
  blame_image(index, error);
}

/// A call that has been checked.
struct CheckedCall {
  Preprocessing preprocessing;
  std::vector<Resizing> images;
};

std::optional<CheckedCall> checked_call(const ContextState& state, std::span<const Frame> sources,
                                        Views targets, const PreprocessOptions& options) {
  const OptionsFramer framer(state, sources.size(), targets, options);
  if (targets.empty()) return std::nullopt;
  std::vector<Resizing> images;
  images.reserve(targets.size());
  for (std::size_t index = 0; index < sources.size(); ++index)
    framer.frame(index, checked_source(state, sources, index, options.source), images);
  return CheckedCall{{options, images.front().source.main.type, targets.front().type()},
                     std::move(images)};
}

// Returns the options for the channels in `part` alone, with their entries of mean, std and fill.
PreprocessOptions for_channels(PreprocessOptions options, Interval part, int channels) {
  const auto sliced = [&](std::string_view name, std::span<const double> values) {
    if (values.size() <= 1) return std::vector(values.begin(), values.end());
    if (std::ssize(values) != channels) {
      reject("preprocess: {} has {} values for {} channels; give one, or one for each", name,
             values.size(), channels);
    }
    return std::vector(values.begin() + part.first, values.begin() + part.end());
  };
  options.mean = sliced("mean", options.mean);
  options.std = sliced("std", options.std);
  options.fill = Fill(sliced("fill", options.fill.values()));
  options.source = options.target =
      part.count == 1 ? Format::gray : (part.count == 3 ? Format::rgb : Format::rgba);
  return options;
}

// The kernels take 1, 3 or 4 channels, so an image with any other number is split into such groups,
// with a call for each.
std::vector<CheckedCall> calls_keeping_channels(const ContextState& state,
                                                std::span<const Frame> sources, Views targets,
                                                const PreprocessOptions& options) {
  std::vector<CheckedCall> calls;
  if (targets.empty()) return calls;
  const int channels = targets.front().channels();
  const auto slice = [&](const ImageView& view, Interval part) {
    if (view.channels() != channels) {
      reject("preprocess: an image is {}, but the first output has {} channels; make them equal",
             describe(view.shape()), channels);
    }
    return view.sliced_channels(part.first, part.count);
  };
  for (Interval part{0, 0}; part.end() < channels;) {
    const int left = channels - part.end();
    part = {part.end(), left == 2 ? 1 : std::min(left, 4)};
    std::vector<Frame> own_sources;
    std::vector<ImageView> own_targets;
    for (const Frame& source : sources) {
      if (source.planes().size() > 1) reject("preprocess: an image has planes; name its format");
      own_sources.emplace_back(slice(source.planes().front(), part));
    }
    for (const ImageView& target : targets) own_targets.push_back(slice(target, part));
    calls.push_back(
        checked_call(state, own_sources, own_targets, for_channels(options, part, channels))
            .value());
  }
  check_outputs_of_any_type("preprocess", targets, targets);
  return calls;
}

// Whether the resize kernels can decode the format as they load it.
bool is_loadable(Format format) {
  return coding_of(format) != Coding::colour_space && format != Format::i444 &&
         format != Format::p010;
}

void check_sources_apart(std::span<const Frame> sources, Views targets) {
  if (may_overlap(planes_of(sources), targets))
    reject("preprocess: an output overlaps an input; give the outputs memory of their own");
}

void preprocess_through_pixels(Context& context, std::span<const Frame> sources, Views targets,
                               PreprocessOptions options) {
  ContextState& state = ContextState::of(context);
  const OptionsFramer checked(state, sources.size(), targets, options);
  Temporaries memory;
  for (std::size_t index = 0; index < sources.size(); ++index) {
    Batch pixels = checked_source(state, sources, index, options.source).main;
    pixels.channels = channels_of(options.target);
    memory.add(pixels);
  }
  check_sources_apart(sources, targets);
  memory.allocate(state);
  std::vector<Frame> decoded;
  for (std::size_t index = 0; index < sources.size(); ++index) {
    const Batch pixels = memory[index];
    const Shape shape{pixels.width, pixels.height, pixels.channels};
    decoded.emplace_back(
        ImageView::interleaved(pixels.data, pixels.type, shape).on(state.device()));
  }
  convert_frames(state, sources, decoded,
                 {options.source, options.target, {}, options.matrix, options.range});
  options.source = options.target;
  preprocess(context, decoded, targets, options);
}

}  // namespace
}  // namespace detail

void preprocess(Context& context, std::span<const ImageView> sources,
                std::span<const ImageView> targets, const PreprocessOptions& options) {
  preprocess(context, std::vector<Frame>(sources.begin(), sources.end()), targets, options);
}

void preprocess(Context& context, std::span<const Frame> sources,
                std::span<const ImageView> targets, const PreprocessOptions& options) {
  using namespace detail;
  ContextState& state = ContextState::of(context);
  if (!options.keep_channels && !is_loadable(options.source))
    return preprocess_through_pixels(context, sources, targets, options);
  std::vector<CheckedCall> calls;
  if (options.keep_channels) {
    calls = calls_keeping_channels(state, sources, targets, options);
  } else if (std::optional call = checked_call(state, sources, targets, options)) {
    calls.push_back(std::move(*call));
  }
  check_sources_apart(sources, targets);
  for (const auto& [preprocessing, images] : calls) preprocessing.run(state, images);
}

Matrix Placement::matrix() const {
  return {scale_x, 0, offset_x + (scale_x - 1) / 2, 0, scale_y, offset_y + (scale_y - 1) / 2, 0,
          0,       1};
}

Placement placement(Shape source, Shape target, Fit fit) {
  return placement_in(source, target, {.fit = fit});
}

Placement placement_in(Shape source, Shape target, const PreprocessOptions& options) {
  using namespace detail;
  check_shape(source);
  check_shape(target);
  check_framing(options, 1);
  if (!options.boxes.empty() && options.boxes.front().size() != 1)
    reject("placement: there are {} boxes; give one", options.boxes.front().size());
  const Framing framing = framing_of(options, 0, 0);
  if (options.fit == Fit::contain) {
    target = resized_shape(source, {target.width, target.height},
                           {.crop = framing.crop,
                            .box = framing.box,
                            .fit = Fit::contain,
                            .enlarge = options.enlarge});
  }
  const auto [crop, box, size, left, top] = placed_by(source, target, framing);
  const double across = size.width / (box.right - box.left);
  const double down = size.height / (box.bottom - box.top);
  const Placement found{across, down, left - (crop.left + box.left) * across,
                        top - (crop.top + box.top) * down};
  if (options.flips.empty() || !options.flips.front()) return found;
  return {-across, down, target.width - found.offset_x, found.offset_y};
}

}  // namespace subtexel
