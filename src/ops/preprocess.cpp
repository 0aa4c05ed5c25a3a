#include "subtexel/preprocess.hpp"

#include <cmath>

#include "base/checks.hpp"
#include "base/fail.hpp"
#include "call/checks.hpp"
#include "call/formats.hpp"
#include "call/geometry.hpp"
#include "call/resizing.hpp"

namespace subtexel {
namespace detail {
namespace {

void check_options(const PreprocessOptions& options, std::size_t images) {
  check_known(options.crop_rounding, options.filter, options.match, options.fit, options.source);
  if (coding_of(options.target) != Coding::pixels) {
    reject("preprocess: target='{}' cannot be resized; use gray, rgb, bgr, rgba or bgra",
           name_of(options.target));
  }
  if (options.shorter_side && options.fit != Fit::stretch) {
    reject("preprocess: shorter_side and fit='{}' both choose the scale; leave one out",
           name_of(options.fit));
  }
  for (const auto& [name, count] :
       {std::pair("crops", options.crops.size()), std::pair("flips", options.flips.size())}) {
    if (count == 0 || count == images) continue;
    reject("preprocess: {} has {} entries for {} images; give one for each", name, count, images);
  }
}

// Within these bounds, no step of a KnownDivisor overflows.
float channel_value(std::string_view name, const std::vector<double>& values, int channels,
                    int channel, double least, double usual) {
  constexpr double kMost = 1e18;
  if (values.empty()) return static_cast<float>(usual);
  if (values.size() != 1 && std::ssize(values) != channels) {
    reject(
        "preprocess: {} has {} values but the target has {} channels; give one value, or one for "
        "each channel",
        name, values.size(), channels);
  }
  const double value = values[values.size() == 1 ? 0 : static_cast<std::size_t>(channel)];
  if (!(std::abs(value) >= least && std::abs(value) <= kMost)) {
    reject("preprocess: {}={} is out of range; give a magnitude from {} to {}", name, value, least,
           kMost);
  }
  return static_cast<float>(value);
}

LoadAndStore conversions_for(const PreprocessOptions& options, Type source) {
  const Load load =
      load_for({options.source, options.target, {}, options.matrix, options.range}, source);
  check_fill("preprocess", options.fill, source, load.channels);
  Store store;
  for (int c = 0; c < load.channels; ++c) {
    store.channels[c] = {
        channel_value("mean", options.mean, load.channels, c, 0, 0),
        KnownDivisor::of(channel_value("std", options.std, load.channels, c, 1e-18, 1))};
  }
  return {load, store};
}

void check_pair(const Batch& source, const ImageView& target, Type source_type,
                const ImageView& first_target, Format target_format) {
  check_pixel_type("preprocess", source.type);
  if (source.type != source_type) {
    fail(ErrorCode::unsupported_type,
         "preprocess: the type is {}, but the first image's is {}; give them one type",
         name_of(source.type), name_of(source_type));
  }
  check_type("preprocess", target.type(), TypeSet::tensor);
  if (target.shape() != first_target.shape() || target.type() != first_target.type()) {
    reject("preprocess: the output is {} {}, but the first is {} {}; make them equal",
           name_of(target.type()), describe(target.shape()), name_of(first_target.type()),
           describe(first_target.shape()));
  }
  if (target.channels() != channels_of(target_format)) {
    reject("preprocess: target='{}' has {} channels, but the output has {}; make them equal",
           name_of(target_format), channels_of(target_format), target.channels());
  }
}

Resizing resizing_of(const CodedBatch& source, const ImageView& target, std::size_t index,
                     ResizeOptions& resizing, const PreprocessOptions& options) {
  const Shape shape{source.main.width, source.main.height};
  resizing.crop = options.crops.empty() ? std::nullopt : options.crops[index];
  const Geometry geometry = options.shorter_side
                                ? centre_crop_of(shape, target.shape(), resizing,
                                                 *options.shorter_side, options.crop_rounding)
                                : geometry_of(shape, target.shape(), resizing);
  return {source, batch_of(target), geometry, !options.flips.empty() && options.flips[index]};
}

[[noreturn]] void blame_image(std::size_t index, const Error& error) {
  const std::string_view message = error.what();
  fail(error.code(), "preprocess: image {}{}", index, message.substr(message.find(':')));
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
  check_counts("preprocess", sources.size(), targets.size());
  check_options(options, sources.size());
  ResizeOptions resizing{.filter = options.filter,
                         .antialias = options.antialias,
                         .fit = options.fit,
                         .fill = options.fill,
                         .match = options.match};
  check_match(resizing);
  if (sources.empty()) return;
  check_outputs_of_any_type("preprocess", targets, targets);
  const Type type = sources.front().planes().front().type();
  std::vector<Resizing> images;
  images.reserve(sources.size());
  for (std::size_t index = 0; index < sources.size(); ++index) {
    try {
      check_device("preprocess", state, "input", sources[index].planes(), state.device());
      check_device("preprocess", state, "output", targets.subspan(index, 1), state.device());
      const CodedBatch source =
          coded_batch_of("preprocess: source", sources[index], options.source);
      check_pair(source.main, targets[index], type, targets.front(), options.target);
      images.push_back(resizing_of(source, targets[index], index, resizing, options));
    } catch (const Error& error) {
      blame_image(index, error);
    }
  }
  const LoadAndStore conversions = conversions_for(options, type);
  if (may_overlap(planes_of(sources), targets))
    reject("preprocess: an output overlaps an input; give the outputs memory of their own");
  resize_images(state, images, resizing, conversions);
}

Placement placement(Shape source, Shape target, Fit fit) {
  using namespace detail;
  check_shape(target);
  const ResizeOptions options{.fit = fit};
  const Shape frame = resized_shape(source, {target.width, target.height}, options);
  const Geometry geometry = geometry_of(source, frame, options);
  return {static_cast<double>(geometry.x.scaled_size) / source.width,
          static_cast<double>(geometry.y.scaled_size) / source.height,
          static_cast<double>(geometry.picture.left - geometry.x.offset),
          static_cast<double>(geometry.picture.top - geometry.y.offset)};
}

}  // namespace subtexel
