#include "stereo.hpp"

#include <strings.h>

#include <map>

#include <fmt/core.h>

#include "command_line.hpp"
#include "device_choice.hpp"
#include "disparity_pictures.hpp"
#include "interrupts.hpp"
#include "jobs.hpp"
#include "messages.hpp"
#include "transfers.hpp"

namespace subtexel::cli {
namespace {

/// What the command writes, on the host.
struct Results {
  std::optional<Image> disparity;
  std::optional<Image> points;
  std::optional<Image> colours;
};

Results match_pair(Context& context, const std::array<Image, 2>& inputs,
                   const std::optional<stereo::Rig>& rig, const stereo::MatchOptions& options,
                   bool wants_cloud) {
  std::vector<Image> owners;
  std::array pair{on_device(context, inputs[0], owners), on_device(context, inputs[1], owners)};
  if (rig) {
    const auto like = [&](const ImageView& image) -> ImageView {
      return owners.emplace_back(context, image.type(), image.shape());
    };
    const std::array rectified{like(pair[0]), like(pair[1])};
    rig->rectify(context, pair[0], pair[1], rectified[0], rectified[1]);
    pair = rectified;
  }
  const Shape shape{pair[0].width(), pair[0].height()};
  const Image matched(context, Type::float32, shape);
  stereo::match(context, pair[0], pair[1], matched, options);
  Results results;
  results.disparity = on_host(context, matched);
  if (rig && wants_cloud) {
    const Image points(context, Type::float32, {shape.width, shape.height, 3});
    rig->points(context, matched, points);
    results.points = on_host(context, points);
    results.colours = on_host(context, pair[0]);
  }
  return results;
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
  options.choice<Method>("--method", options_.method, "The matcher");
  options.choice<Quality>("--quality", options_.quality, "How much work to spend");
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
  const std::array pair{read(settings.paths[0], settings.reading),
                        read(settings.paths[1], settings.reading)};
  const double pixels = static_cast<double>(pair[0].view().width()) * pair[0].view().height();
  const Workload workload{settings.paths[0], pixels * options_.num_disparities / kCellsPerSecond,
                          10 * pixels, 1};
  OptionalGpu gpu(open_first_gpu, print_message);
  Results results;
  DeviceChoice(settings, gpu).run(workload, [&](Context& context) {
    results = match_pair(context, pair, rig, options_, !cloud_.empty());
  });

  const Image& disparity = results.disparity.value();
  const std::string& output = settings.paths[2];
  const auto held = hold_interrupts();
  write(output, format_of(output) == "pfm" ? as_middlebury(disparity) : as_kitti(disparity));
  if (!preview_.empty()) write(preview_, preview_of(disparity));
  if (results.points) stereo::write_cloud(cloud_, *results.points, results.colours.value());
}

}  // namespace subtexel::cli
