#include "stereo.hpp"

#include <cmath>

#include <fmt/format.h>

#include "command_line.hpp"
#include "messages.hpp"
#include "stereo_pair.hpp"

namespace subtexel::cli {

Command::Help StereoCommand::help() {
  return {
      "stereo", "Find the disparities of pairs of images",
      "  subtexel stereo left.png right.png disparity.pfm --preview preview.png\n"
      "  subtexel stereo left.png right.png kitti.png --calibration calib.txt --cloud cloud.ply\n"
      "  subtexel stereo left/ right/ out/ --calibration cam0.yaml cam1.yaml --depth depths/\n"
      "  subtexel stereo frame.png disparity.pfm --side-by-side --calibration zed.conf"};
}

void StereoCommand::declare_matching(Options& options) {
  using namespace stereo;
  options.integer("--num-disparities", options_.num_disparities, "1 to 1024");
  options.integer("--min-disparity", options_.min_disparity, "The first that is tried");
  options.choice<Method>("--method", options_.method, "The matcher");
  options.choice<Quality>("--quality", options_.quality, "How much work to spend");
  options.integer("--window", options_.window, "Odd side of bm's sums or sgm's census (9)");
  options.flag("--fill-holes", options_.fill_holes, "Leave no pixel unknown");
  options.integer("--p1", options_.p1, "sgm's penalty for a step of one disparity");
  options.integer("--p2", options_.p2, "sgm's penalty for a larger step, up to 191");
  options.integer("--uniqueness", options_.uniqueness, "Percent by which a match must win");
  options.integer("--max-lr-difference", options_.max_lr_difference, "Between the two views (1)");
  options.flag("--no-lr-check", skips_lr_check_, "Accept any difference between the two views");
  options.integer("--speckle-size", options_.speckle_size,
                  "Drop regions of up to this many pixels");
  options.numbers("--speckle-range", 1, "The largest step within a region (1)",
                  [this](auto values) { options_.speckle_range = values[0]; });
  options.flag("--no-subpixel", skips_subpixel_, "Give whole disparities");
  options.number("--white", options_.white, "The value of full brightness in deep images");
  options.word(
      "--row-offset", "How many rows lower the right image lies (0), or auto",
      [this](const std::string& text) {
        if (text == "auto") return options_.row_offset.reset();
        const std::vector<double> rows = parse_numbers("--row-offset", text);
        if (rows.size() != 1)
          throw UsageError(fmt::format("--row-offset='{}' is not one number, or auto", text));
        options_.row_offset = rows[0];
      });
}

void StereoCommand::declare_rig(Options& options) {
  options.words("--calibration", paths_.calibration,
                "Files that describe the rig; the pair is rectified");
  options.choice<CameraModel>("--model", reading_.model, "For files that name no lens model");
  options.numbers(
      "--cameras", 2, "The left and the right one among the files' (0,1)", [this](auto values) {
        for (std::size_t side = 0; side < 2; ++side) {
          if (values[side] != std::floor(values[side]) || values[side] < 0 ||
              values[side] > kMaxSide)
            throw UsageError(
                fmt::format("--cameras has {}; give whole numbers from 0", values[side]));
          reading_.cameras[side] = static_cast<int>(values[side]);
        }
      });
  options.flag("--kitti-gray", reading_.kitti_gray, "Take a KITTI file's cameras 0 and 1");
  options.number("--alpha", reading_.alpha,
                 "0 zooms in past any black border, and 1 keeps every pixel");
}

void StereoCommand::declare(Options& options) {
  const auto path = [&](const char* name, std::string& value, const char* help) {
    options.word(name, help, [&value](const std::string& text) { value = text; });
  };
  declare_matching(options);
  declare_rig(options);
  options.flag("--side-by-side", paths_.is_side_by_side,
               "Take FRAME OUT: each frame's halves are a pair");
  path("--mask", paths_.mask, "A grey image that is 0 where the result is to be unknown");
  path("--preview", paths_.preview, "A coloured picture to write");
  path("--confidence", paths_.confidence, "A grey picture of the confidence to write");
  path("--cloud", paths_.cloud, "A PLY point cloud to write");
  path("--depth", paths_.depth,
       "Depths to write: .pfm or .tiff in the baseline's units, or .png in mm");
  options.number("--depth-scale", depth_scale_,
                 "What depths in the baseline's units are multiplied by");
  options.words("--rectified", paths_.rectified,
                "The rectified images to write: two files, one frame or a folder");
}

void StereoCommand::check(const Settings& settings) {
  if (skips_lr_check_) options_.max_lr_difference.reset();
  options_.subpixel = !skips_subpixel_;
  // Matching an empty list of pairs has the library check the options.
  Context context = Context::cpu(1);
  stereo::match(context, std::span<const ImageView>(), {}, {}, options_);
  if (const double scale = depth_scale_.value_or(1); !(scale > 0 && scale < 1e30))
    throw UsageError(fmt::format("--depth-scale={} is out of range; give a number above 0", scale));
  for (const auto& [name, is_given] : {std::pair{"--cloud", !paths_.cloud.empty()},
                                       {"--depth", !paths_.depth.empty()},
                                       {"--rectified", !paths_.rectified.empty()},
                                       {"--model", reading_.model.has_value()},
                                       {"--alpha", reading_.alpha.has_value()}}) {
    if (is_given && paths_.calibration.empty())
      throw UsageError(fmt::format("{} needs --calibration", name));
  }
  list_ = list_pairs(settings, paths_);
  if (!list_.pairs.empty() && format_of(list_.pairs[0].disparity) == "png" &&
      (options_.min_disparity < 0 || options_.min_disparity + options_.num_disparities > 256))
    throw UsageError("a PNG holds disparities from 0 to 255; write a .pfm for this range");
}

bool StereoCommand::run(const Settings& settings) const {
  // Each worker holds a cost volume, so their number is limited. A few are enough to keep the
  // device busy while others read and write files.
  constexpr int kMostWorkers = 8;
  PairMatcher matcher(paths_, settings, options_, reading_, depth_scale_);
  for (const std::filesystem::path& image : list_.lone_images)
    print_message(fmt::format("'{}' has no image of its name in the other folder", image.string()));
  std::atomic<double> known = 0;
  const std::size_t written =
      share_out(settings, list_.pairs.size(), kMostWorkers, [&](const Share& share) {
        DeviceChoice devices(share.settings, share.gpu);
        while (const std::optional<Turn> turn = share.next()) {
          const PairFiles& pair = list_.pairs[turn->index];
          try {
            known += matcher.run(pair, share, devices, turn->remaining);
            share.progress.succeed();
          } catch (const std::exception& error) {
            const std::string message = error.what();
            const bool is_named = message.find(pair.left.string()) != std::string::npos;
            share.progress.fail(is_named || !list_.is_of_folders
                                    ? message
                                    : fmt::format("'{}': {}", pair.left.string(), message));
          }
        }
      }).succeeded;
  if (written > 0) {
    print_result(fmt::format("{:.1f}% of the pixels are known\n",
                             100 * known / static_cast<double>(written)));
  }
  const std::size_t failed =
      list_.pairs.size() - written + unsigned(list_.passed_over.unreadable_folders);
  if (list_.is_of_folders) {
    print_message(fmt::format("{} written, {} failed, {} without a partner", written, failed,
                              list_.lone_images.size()));
  }
  return written > 0 && failed == 0 && list_.lone_images.empty();
}

}  // namespace subtexel::cli
