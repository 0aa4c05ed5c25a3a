#include <charconv>

#include <fmt/format.h>

#include "calibration.hpp"
#include "command_line.hpp"
#include "sampling.hpp"
#include "subtexel/io.hpp"

namespace subtexel::cli {
namespace {

class UndistortCommand final : public Command {
 public:
  [[nodiscard]] Help help() const override {
    return {"undistort", "Remove a lens's distortion from images",
            "  subtexel undistort photo.jpg straight.jpg --calibration camera.yaml\n"
            "  subtexel undistort right/ straight/ --calibration camchain.yaml --camera right"};
  }

  void declare(Options& options) override {
    options.word("--calibration", "A file from OpenCV, ROS, Kalibr, EuRoC, ZED or COLMAP",
                 [this](const std::string& path) { path_ = path; });
    options.word("--camera", "Which of its cameras: left (default), right, or a number from 0",
                 [this](const std::string& text) { which_ = text; });
    options.choice<CameraModel>("--model", model_, "For a file that names no lens model");
    sampling_.declare(options);
  }

  void check() const override {
    // Without --calibration, --camera names the file.
    const std::filesystem::path path = path_.empty() ? which_ : path_;
    if (path.empty() || (path_.empty() && (which_ == "left" || which_ == "right") && !exists(path)))
      throw UsageError("--calibration is missing; give the camera's file");
    auto [context, image] = Trial();
    rotate(context, image, 0, image, sampling_.for_any_image());
    const int index = path_.empty() ? 0 : camera_index();
    camera_.emplace([=, this](auto size) {
      return read_camera(path, {.model = model_, .size = size, .camera = index});
    });
  }

  [[nodiscard]] Output output_for(const ImageView& input) const override {
    return {input.type(), input.shape()};
  }

  [[nodiscard]] Values values() const override { return sampling_.values(); }
  [[nodiscard]] double cpu_rate() const override { return sampling_.cpu_rate(); }

  void run(Context& context, const Input& input, const ImageView& output) const override {
    camera_.value().for_image(input).undistort(context, input, output, sampling_.for_image(input));
  }

 private:
  [[nodiscard]] int camera_index() const {
    if (which_.empty() || which_ == "left") return 0;
    if (which_ == "right") return 1;
    int index = 0;
    const char* end = which_.data() + which_.size();
    const auto [stop, error] = std::from_chars(which_.data(), end, index);
    if (stop == end && error == std::errc()) return index;
    throw UsageError(fmt::format("--camera='{}' is unknown; give left, right or a number", which_));
  }

  std::string path_;
  std::string which_;
  std::optional<CameraModel> model_;
  Sampling sampling_;
  mutable std::optional<Calibration<Camera>> camera_;  // read by check(), once for all images
};

}  // namespace

void add_undistort_commands(Commands& commands) {
  commands.push_back(std::make_unique<UndistortCommand>());
}

}  // namespace subtexel::cli
