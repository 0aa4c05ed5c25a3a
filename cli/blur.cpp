#include <fmt/format.h>

#include "filter.hpp"

namespace subtexel::cli {
namespace {

class BlurCommand final : public FilterCommand {
 public:
  BlurCommand() : FilterCommand(Border::reflect101) {}

 private:
  [[nodiscard]] Help help() const override {
    return {"blur", "Blur images with a Gaussian or a box",
            "  subtexel blur photo.jpg soft.jpg --sigma 2\n"
            "  subtexel blur photo.jpg streaked.jpg --box --size 31,1"};
  }

  [[nodiscard]] double cpu_rate() const override { return 3e9; }

  void declare_own(Options& options) override {
    options.numbers("--sigma", 0, "Of the Gaussian in pixels, or X,Y", [this](auto values) {
      if (values.empty() || values.size() > 2)
        throw UsageError(fmt::format("--sigma has {} numbers; give one, or X,Y", values.size()));
      sigma_ = Sigma(values.front(), values.back());
    });
    options.flag("--box", box_,
                 "Take the plain mean of each window, as --size without --sigma does");
    declare_size(options, "Side of the window, or WIDTH,HEIGHT; 2 ceil(3 sigma) + 1 by default");
    options.choice<Alpha>("--alpha", alpha_, "How the alpha of a file that has one is filtered");
    declare_invalid(options);
  }

  void apply(Context& context, const Input& input, const ImageView& output,
             const Edge& edge) const override {
    const Alpha alpha = has_alpha(input) ? alpha_ : Alpha::none;
    if (box_ && sigma_) throw UsageError("--box has no --sigma; give --size alone");
    if (sigma_)
      return gaussian_blur(context, input, *sigma_, output,
                           {size(), edge.border, edge.fill, alpha, edge.invalid});
    if (!box_ && !size()) throw UsageError("--sigma is missing; give it, or --size for a box");
    box_blur(context, input, required_size(), output,
             {edge.border, edge.fill, alpha, edge.invalid});
  }

  std::optional<Sigma> sigma_;
  bool box_ = false;
  Alpha alpha_ = Alpha::straight;
};

}  // namespace

void add_blur_commands(Commands& commands) { commands.push_back(std::make_unique<BlurCommand>()); }

}  // namespace subtexel::cli
