#include "stereo.hpp"

#include <strings.h>

#include <map>

#include <fmt/core.h>

#include "command_line.hpp"
#include "devices.hpp"
#include "disparity_pictures.hpp"
#include "interrupts.hpp"
#include "jobs.hpp"

namespace subtexel::cli {
namespace {

Image on_device(Context& context, Image image) {
  if (!context.device().is_cuda()) return image;
  Image placed(context, image.view().type(), image.view().shape());
  copy(context, image, placed);
  return placed;
}

Image on_host(Context& context, const ImageView& image) {
  Image placed(image.type(), image.shape());
  copy(context, image, placed);
  context.synchronize();
  return placed;
}

}  // namespace

Command::Help StereoCommand::help() {
  return {
      "stereo", "Find the disparities of a pair of images",
      "  subtexel stereo left.png right.png disparity.pfm --preview preview.png\n"
      "  subtexel stereo left.png right.png kitti.png --calibration calib.txt --cloud cloud.ply"};
}

void StereoCommand::declare(Options& options) {
  using namespace stereo;
  options.integer("--num-disparities", options_.num_disparities, "1 to 1024");
  options.integer("--min-disparity", options_.min_disparity, "The first that is tried");
  options.choice<Method>("--method", options_.method, "sgm (default) or bm");
  options.choice<Quality>("--quality", options_.quality, "fast, balanced (default) or best");
  options.integer("--window", options_.window, "Odd side of bm's sums (9) or sgm's census (5)");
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
  options.words("--calibration", calibration_,
                "Files that describe the rig; the pair is rectified");
  options.flag("--kitti-gray", reading_.kitti_gray, "Take a KITTI file's cameras 0 and 1");
  options.word("--preview", "A coloured picture to write",
               [this](const std::string& path) { preview_ = path; });
  options.word("--cloud", "A PLY point cloud to write",
               [this](const std::string& path) { cloud_ = path; });
}

void StereoCommand::check(const Settings& settings) {
  if (skips_lr_check_) options_.max_lr_difference.reset();
  options_.subpixel = !skips_subpixel_;
  // The library's own checks, on no images.
  Context context = Context::cpu(1);
  stereo::match(context, std::span<const ImageView>(), {}, {}, options_);
  if (settings.paths.size() != 3)
    throw UsageError(
        fmt::format("{} paths were given; give LEFT RIGHT OUT", settings.paths.size()));
  const std::optional<std::string_view> format = format_of(settings.paths[2]);
  if (format != "pfm" && format != "png")
    throw UsageError(fmt::format("the output '{}' cannot hold disparities; end it in .pfm or .png",
                                 settings.paths[2]));
  if (format == "png" &&
      (options_.min_disparity < 0 || options_.min_disparity + options_.num_disparities > 256))
    throw UsageError("a PNG holds disparities from 0 to 255; write a .pfm for this range");
  if (!preview_.empty() && !format_of(preview_))
    throw UsageError(
        fmt::format("--preview='{}' names no format; end it in .png or .jpg", preview_));
  if (!cloud_.empty() && calibration_.empty()) throw UsageError("--cloud needs --calibration");
  if (!cloud_.empty() && strcasecmp(std::filesystem::path(cloud_).extension().c_str(), ".ply") != 0)
    throw UsageError(fmt::format("--cloud='{}' names another format; end it in .ply", cloud_));
  check_outputs(settings);
}

void StereoCommand::check_outputs(const Settings& settings) const {
  std::map<std::filesystem::path, std::string> taken;
  if (!settings.overwrite) {
    for (const std::string& input : calibration_) taken[identity(input)] = input;
    for (const std::string& input : std::span(settings.paths).first(2))
      taken[identity(input)] = input;
  }
  for (const std::string& output : {settings.paths[2], preview_, cloud_}) {
    if (output.empty()) continue;
    const auto [other, added] = taken.emplace(identity(output), output);
    if (!added) {
      throw UsageError(
          fmt::format("'{}' would replace '{}'; give another output, or --overwrite for an input",
                      output, other->second));
    }
  }
}

void StereoCommand::run(const Settings& settings) const {
  constexpr double kCellsPerSecond = 1e9;  // on one thread
  std::optional<stereo::Rig> rig;
  if (!calibration_.empty()) {
    rig = stereo::read_calibration(
        std::vector<std::filesystem::path>(calibration_.begin(), calibration_.end()), reading_);
  }
  std::array pair{read(settings.paths[0], settings.reading),
                  read(settings.paths[1], settings.reading)};
  const Shape shape{pair[0].view().width(), pair[0].view().height()};
  const double pixels = static_cast<double>(shape.width) * shape.height;
  Devices devices(settings);
  Context& context =
      devices.context_for(pixels * options_.num_disparities / kCellsPerSecond, 10 * pixels, 1);
  for (Image& image : pair) image = on_device(context, std::move(image));
  if (rig) {
    const auto like = [&](const ImageView& image) {
      return Image(context, image.type(), image.shape());
    };
    std::array rectified{like(pair[0]), like(pair[1])};
    rig->rectify(context, pair[0], pair[1], rectified[0], rectified[1]);
    pair = std::move(rectified);
  }
  const Image matched(context, Type::float32, shape);
  stereo::match(context, pair[0], pair[1], matched, options_);

  const Image disparity = on_host(context, matched);
  const std::string& output = settings.paths[2];
  const auto held = hold_interrupts();
  write(output, format_of(output) == "pfm" ? as_middlebury(disparity) : as_kitti(disparity));
  if (!preview_.empty()) write(preview_, preview_of(disparity));
  if (rig && !cloud_.empty()) {
    const Image points(context, Type::float32, {shape.width, shape.height, 3});
    rig->points(context, matched, points);
    stereo::write_cloud(cloud_, on_host(context, points), on_host(context, pair[0]));
  }
}

}  // namespace subtexel::cli
