#include "stereo_pair.hpp"

#include <cmath>

#include <fmt/format.h>

#include "disparity_pictures.hpp"
#include "inputs.hpp"
#include "interrupts.hpp"
#include "transfers.hpp"

namespace subtexel::cli {
namespace {

std::array<ImageView, 2> halves_of(const ImageView& frame) {
  const int half = frame.width() / 2;
  if (frame.width() % 2 != 0) {
    throw Error(
        ErrorCode::invalid_argument,
        fmt::format("the frame is {} pixels wide, so it has no equal halves", frame.width()));
  }
  return {frame.cropped({0, 0, half, frame.height()}),
          frame.cropped({half, 0, 2 * half, frame.height()})};
}

void write_rectified(const std::array<std::filesystem::path, 2>& paths, const ImageView& frame) {
  if (paths[1].empty()) return write(paths[0], frame);
  const std::array<ImageView, 2> halves = halves_of(frame);
  write(paths[0], halves[0]);
  write(paths[1], halves[1]);
}

}  // namespace

/// One pair's results, on the host. Those that no output needs are empty.
struct PairMatcher::Results {
  stereo::Misalignment misalignment{};
  std::optional<Image> disparity;
  std::optional<Image> confidence;
  std::optional<Image> depth;
  std::optional<Image> points;
  std::optional<Image> rectified;  ///< side by side
};

PairMatcher::PairMatcher(const StereoPaths& paths, const Settings& settings,
                         const stereo::MatchOptions& options,
                         const stereo::CalibrationOptions& reading,
                         std::optional<double> depth_scale)
    : options_(options), depth_scale_(depth_scale) {
  if (!paths.mask.empty()) mask_ = read(paths.mask, {.max_pixels = settings.reading.max_pixels});
  if (paths.calibration.empty()) return;
  const std::vector<std::filesystem::path> files(paths.calibration.begin(),
                                                 paths.calibration.end());
  calibration_.emplace([=](auto size) {
    stereo::CalibrationOptions sized = reading;
    sized.size = size;
    return stereo::read_calibration(files, sized);
  });
}

PairMatcher::Results PairMatcher::match(Context& context, const std::array<ImageView, 2>& inputs,
                                        const std::optional<stereo::Rig>& rig,
                                        const PairFiles& files) const {
  std::vector<Image> owners;
  const std::array raw{on_device(context, inputs[0], owners),
                       on_device(context, inputs[1], owners)};
  const auto new_image = [&](Type type, int channels, int widths = 1) -> ImageView {
    return owners.emplace_back(context, type,
                               Shape{widths * raw[0].width(), raw[0].height(), channels});
  };
  stereo::MatchOptions options = options_;
  std::vector<ImageView> masks;
  if (mask_) masks.push_back(on_device(context, *mask_, owners));
  options.masks = masks;
  const auto match_into = [&](const auto&... outputs) {
    if (rig) return rig->match(context, raw[0], raw[1], outputs..., options);
    stereo::match(context, raw[0], raw[1], outputs..., options);
  };
  Results results;
  const ImageView disparity = new_image(Type::float32, 1);
  if (files.confidence.empty()) {
    match_into(disparity);
  } else {
    const ImageView confidence = new_image(Type::uint8, 1);
    match_into(disparity, confidence);
    results.confidence = on_host(context, confidence);
  }
  results.disparity = on_host(context, disparity);

  std::array pair = raw;
  if (rig) {
    const ImageView frame = new_image(raw[0].type(), raw[0].channels(), 2);
    pair = halves_of(frame);
    const WarningScope given_by_match([](std::string_view /*message*/) {});
    rig->rectify(context, raw[0], raw[1], pair[0], pair[1]);
    if (!files.cloud.empty() || !files.rectified[0].empty())
      results.rectified = on_host(context, frame);
    if (!files.depth.empty()) {
      const ImageView depth = new_image(Type::float32, 1);
      rig->depth(context, disparity, depth);
      results.depth = on_host(context, depth);
    }
    if (!files.cloud.empty()) {
      const ImageView points = new_image(Type::float32, 3);
      rig->points(context, disparity, points);
      results.points = on_host(context, points);
    }
  }
  const int reach =
      std::max(-options.min_disparity, options.min_disparity + options.num_disparities);
  if (!has_warned_)
    results.misalignment =
        stereo::misalignment(context, pair[0], pair[1], {std::min(reach, stereo::kMaxDisparities)});
  return results;
}

void PairMatcher::warn_of_misfit(const stereo::Misalignment& found, double known,
                                 const PairFiles& files, Progress& progress) {
  constexpr double kHarmfulRows = 0.45;
  constexpr double kLeastKnown = 0.2;
  std::string message;
  if (found.swapped && options_.min_disparity >= 0) {
    message =
        "most disparities are negative, so left and right are probably swapped; if they are not, "
        "lower --min-disparity";
  } else if (options_.row_offset && std::abs(found.rows - *options_.row_offset) > kHarmfulRows) {
    message = fmt::format(
        "the right image lies {:.2f} rows lower than the left; give --row-offset auto, or "
        "calibrate again",
        found.rows);
  } else if (known < kLeastKnown && !mask_) {
    message =
        "few pixels match; check that the pair is rectified and not swapped, and that "
        "--num-disparities reaches the nearest object";
  }
  if (!message.empty() && !has_warned_.exchange(true))
    progress.warn(fmt::format("warning: '{}': {}", files.left.string(), message));
}

void PairMatcher::write_depth(const Image& depth, const stereo::Rig& rig, const PairFiles& files,
                              Progress& progress) const {
  constexpr double kLongestBaselineInMetres = 3;
  const bool is_png = format_of(files.depth) == "png";
  const bool is_in_metres = std::abs(1 / rig.Q()[14]) < kLongestBaselineInMetres;
  const auto scale = static_cast<float>(depth_scale_.value_or(is_png && is_in_metres ? 1000 : 1));
  if (!is_png)
    return write(files.depth,
                 as_floats(depth, scale, format_of(files.depth) == "pfm" ? INFINITY : NAN));
  const auto [picture, too_far] = as_whole_depths(depth, scale);
  write(files.depth, picture);
  if (too_far == 0) return;
  progress.warn(
      fmt::format("warning: '{}': {} depths are too far for 16 bits, and are stored as unknown; a "
                  "lower --depth-scale keeps them",
                  files.depth.string(), too_far));
}

double PairMatcher::run(const PairFiles& files, const Share& share, DeviceChoice& devices,
                        std::size_t remaining) {
  // One CPU thread matches about this many pixels times disparities in a second.
  constexpr double kCellsPerSecond = 1e9;
  const Image first = read_input(files.left, share.settings);
  const std::optional<Image> second =
      files.right.empty() ? std::nullopt : std::optional(read_input(files.right, share.settings));
  const std::array pair = second ? std::array<ImageView, 2>{first, *second} : halves_of(first);
  std::optional<stereo::Rig> rig;
  if (calibration_) rig = calibration_->for_image(pair[0]);
  const double pixels = static_cast<double>(pair[0].width()) * pair[0].height();
  Results results;
  devices.run({files.left.string(), pixels * options_.num_disparities / kCellsPerSecond,
               10 * pixels, remaining},
              [&](Context& context) { results = match(context, pair, rig, files); });
  const Image& disparity = results.disparity.value();
  const double known = known_share(disparity);
  warn_of_misfit(results.misalignment, known, files, share.progress);

  for (const std::filesystem::path& output : files.outputs()) {
    if (output.has_parent_path()) std::filesystem::create_directories(output.parent_path());
  }
  const auto held = hold_interrupts();
  write(files.disparity, format_of(files.disparity) == "pfm" ? as_floats(disparity, 1, INFINITY)
                                                             : as_kitti(disparity));
  if (!files.preview.empty()) write(files.preview, preview_of(disparity));
  if (results.confidence) write(files.confidence, *results.confidence);
  if (results.depth) write_depth(*results.depth, rig.value(), files, share.progress);
  if (results.points)
    stereo::write_cloud(files.cloud, *results.points, halves_of(results.rectified.value())[0]);
  if (!files.rectified[0].empty()) write_rectified(files.rectified, results.rectified.value());
  return known;
}

}  // namespace subtexel::cli
