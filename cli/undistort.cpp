#include "command_line.hpp"
#include "sampling.hpp"
#include "subtexel/io.hpp"

namespace subtexel::cli {
namespace {

class UndistortCommand final : public Command {
 public:
  [[nodiscard]] Help help() const override {
    return {"undistort", "Remove a lens's distortion from images",
            "  subtexel undistort photo.jpg straight.jpg --calibration camera.yaml"};
  }

  void declare(Options& options) override {
    options.word("--calibration,--camera", "A file from OpenCV or ROS",
                 [this](const std::string& path) { path_ = path; });
    sampling_.declare(options);
  }

  void check() const override {
    if (path_.empty()) throw UsageError("--calibration is missing; give the camera's file");
    std::uint8_t pixel = 0;
    const auto image = ImageView::interleaved(&pixel, Type::uint8, {1, 1});
    Context context = Context::cpu(1);
    rotate(context, image, 0, image, sampling_.for_any_image());
    camera_ = read_camera(path_);
  }

  [[nodiscard]] Output output_for(const ImageView& input) const override {
    return {input.type(), input.shape()};
  }

  [[nodiscard]] double cpu_rate() const override { return sampling_.cpu_rate(); }

  void run(Context& context, const ImageView& input, const ImageView& output) const override {
    camera_.value().undistort(context, input, output, sampling_.for_image(input));
  }

 private:
  std::filesystem::path path_;
  Sampling sampling_;
  mutable std::optional<Camera> camera_;  // read by check(), once for all images
};

}  // namespace

void add_undistort_commands(Commands& commands) {
  commands.push_back(std::make_unique<UndistortCommand>());
}

}  // namespace subtexel::cli
