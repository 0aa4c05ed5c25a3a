#include "call/preprocessing.hpp"

#include <cmath>

#include "base/fail.hpp"
#include "call/checks.hpp"
#include "call/formats.hpp"
#include "call/geometry.hpp"

namespace subtexel::detail {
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

void check_target(const ImageView& target, const ImageView& first_target, Format target_format) {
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

}  // namespace

void check_preprocess(const ContextState& state, std::size_t sources,
                      std::span<const ImageView> targets, const PreprocessOptions& options) {
  check_counts("preprocess", sources, targets.size());
  check_options(options, sources);
  check_match(resize_options_of(options));
  check_outputs_of_any_type("preprocess", targets, targets);
  for (std::size_t index = 0; index < targets.size(); ++index) {
    try {
      check_device("preprocess", state, "output", targets.subspan(index, 1), state.device());
      check_target(targets[index], targets.front(), options.target);
    } catch (const Error& error) {
      blame_image(index, error);
    }
  }
}

ResizeOptions resize_options_of(const PreprocessOptions& options) {
  return {.filter = options.filter,
          .antialias = options.antialias,
          .fit = options.fit,
          .fill = options.fill,
          .match = options.match};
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

Geometry geometry_for(Shape source, Shape target, const PreprocessOptions& options,
                      std::size_t index) try {
  const ResizeOptions framing{.crop = options.crops.empty() ? std::nullopt : options.crops[index],
                              .fit = options.fit};
  if (!options.shorter_side) return geometry_of(source, target, framing);
  return centre_crop_of(source, target, framing, *options.shorter_side, options.crop_rounding);
} catch (const Error& error) {
  blame_image(index, error);
}

Resizing resizing_for(const CodedBatch& source, const ImageView& target,
                      const PreprocessOptions& options, std::size_t index) {
  return {source, batch_of(target),
          geometry_for({source.main.width, source.main.height}, target.shape(), options, index),
          !options.flips.empty() && options.flips[index]};
}

void blame_image(std::size_t index, const Error& error) {
  const std::string_view message = error.what();
  fail(error.code(), "preprocess: image {}{}", index, message.substr(message.find(':')));
}

}  // namespace subtexel::detail
