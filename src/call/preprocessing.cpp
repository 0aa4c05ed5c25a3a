#include "call/preprocessing.hpp"

#include <cmath>
#include <utility>

#include "base/fail.hpp"
#include "call/checks.hpp"
#include "call/formats.hpp"

namespace subtexel::detail {
namespace {

void check_options(const PreprocessOptions& options) {
  check_known(options.filter, options.match, options.source);
  if (coding_of(options.target) != Coding::pixels) {
    reject("preprocess: target='{}' cannot be resized; use gray, rgb, bgr, rgba or bgra",
           name_of(options.target));
  }
  check_match({.filter = options.filter,
               .antialias = options.antialias,
               .box = options.boxes.empty() ? std::nullopt : std::optional(Box{}),
               .match = options.match});
}

// One channel's mean or std, or `usual` if none is given. Its magnitude must be from `least` to
// 1e18, so that no step of a KnownDivisor overflows.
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

void check_framing(const PreprocessOptions& options, std::size_t sources) {
  check_known(options.crop_rounding, options.fit, options.anchor);
  if (options.shorter_side && options.fit != Fit::stretch) {
    reject("preprocess: shorter_side and fit='{}' both choose the scale; leave one out",
           name_of(options.fit));
  }
  if (!options.sizes.empty() && (options.shorter_side || options.fit != Fit::stretch))
    reject("preprocess: sizes chooses the scale by itself; leave out shorter_side and fit");
  for (const auto& [name, count] :
       {std::pair("crops", options.crops.size()), std::pair("flips", options.flips.size()),
        std::pair("sizes", options.sizes.size()), std::pair("boxes", options.boxes.size())}) {
    if (count == 0 || count == sources) continue;
    reject("preprocess: {} has {} entries for {} images; give one for each", name, count, sources);
  }
}

Framing framing_of(const PreprocessOptions& options, std::size_t index, std::size_t box) {
  return {options.crops.empty() ? std::nullopt : options.crops[index],
          options.boxes.empty() ? std::nullopt : std::optional(options.boxes[index][box]),
          options.sizes.empty() ? std::nullopt : std::optional(options.sizes[index]),
          options.shorter_side,
          options.fit,
          options.enlarge,
          options.anchor,
          options.crop_rounding};
}

OptionsFramer::OptionsFramer(const ContextState& state, std::size_t sources, Views targets,
                             const PreprocessOptions& options)
    : targets_(targets), options_(options) {
  std::size_t results = options.boxes.empty() ? sources : 0;
  for (const std::vector<Box>& boxes : options.boxes)
    first_targets_.push_back(std::exchange(results, results + boxes.size()));
  check_framing(options, sources);
  check_counts("preprocess", results, targets.size());
  check_options(options);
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

Views OptionsFramer::targets_of(std::size_t index) const {
  if (options_.boxes.empty()) return targets_.subspan(index, 1);
  return targets_.subspan(first_targets_[index], options_.boxes[index].size());
}

void OptionsFramer::frame(std::size_t index, const CodedBatch& source,
                          std::vector<Resizing>& images) const try {
  std::size_t box = 0;
  for (const ImageView& target : targets_of(index)) {
    const Placed placed = placed_by({source.main.width, source.main.height}, target.shape(),
                                    framing_of(options_, index, box++));
    images.push_back({source, batch_of(target), geometry_of(placed, target.shape()),
                      !options_.flips.empty() && options_.flips[index]});
  }
} catch (const Error& error) {
  blame_image(index, error);
}

Preprocessing::Preprocessing(const PreprocessOptions& options, Type source, Type target)
    : resizing{.filter = options.filter,
               .antialias = options.antialias,
               .fill = options.fill,
               .match = options.match},
      conversions{
          load_for({options.source, options.target, {}, options.matrix, options.range}, source),
          {},
          options.fill_with_mean && !traits_of(target).is_integer} {
  const int channels = conversions.load.channels;
  std::vector<double> means;
  for (int c = 0; c < channels; ++c) {
    const float mean = channel_value("mean", options.mean, channels, c, 0, 0);
    conversions.store.channels[c] = {
        mean, KnownDivisor::of(channel_value("std", options.std, channels, c, 1e-18, 1))};
    if (options.fill_with_mean && !conversions.pads_with_zero)
      means.push_back(mean *
                      with_element(source, [](auto it) { return kFullScale<decltype(it)>; }));
  }
  if (!means.empty()) resizing.fill = Fill(means);
  check_fill("preprocess", resizing.fill, source, channels);
}

void blame_image(std::size_t index, const Error& error) {
  const std::string_view message = error.what();
  fail(error.code(), "preprocess: image {}{}", index, message.substr(message.find(':')));
}

}  // namespace subtexel::detail
