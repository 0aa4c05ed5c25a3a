// The correlate and sobel commands. Most files hold unsigned values, so those results saturate at 0
// and at white.
#include <cmath>

#include "filter.hpp"

namespace subtexel::cli {
namespace {

class Weighing : public FilterCommand {
 public:
  Weighing() : FilterCommand(Border::reflect101) {}

  void check() const override {
    check_file_type(type_);
    FilterCommand::check();
  }

  [[nodiscard]] Output output_for(const ImageView& input) const override {
    return {type_.value_or(input.type()), input.shape()};
  }

  [[nodiscard]] double cpu_rate() const override { return 2e9; }

  void run(Context& context, const Input& input, const ImageView& output) const override {
    run_on_colours(context, input, output);
  }

 protected:
  void declare_type(Options& options) {
    options.choice<Type>("--dtype", type_, "The type, if not the input's; the units stay",
                         kFileTypes);
  }

 private:
  std::optional<Type> type_;
};

class SobelCommand final : public Weighing {
  [[nodiscard]] Help help() const override {
    return {"sobel", "Take the gradient of images",
            "  subtexel sobel photo.jpg edges.png\n"
            "  subtexel sobel photo.jpg edges.png --size 5 --dtype uint16"};
  }

  void declare_own(Options& options) override {
    options.choice<Gradient>("--output", output_, "What to write, with negative values as 0");
    options.integer("--size", side_, "3 (default), 5 or 7");
    declare_type(options);
  }

  void apply(Context& context, const Input& input, const ImageView& output,
             const Edge& edge) const override {
    sobel(context, input, output, {output_, side_.value_or(3), edge.border, edge.fill});
  }

  Gradient output_ = Gradient::magnitude;
  std::optional<int> side_;
};

class CorrelateCommand final : public Weighing {
  [[nodiscard]] Help help() const override {
    return {"correlate", "Filter images with your own weights",
            "  subtexel correlate photo.jpg sharp.jpg --kernel '0,-1,0;-1,5,-1;0,-1,0'\n"
            "  subtexel correlate photo.jpg soft.jpg --kernel-x .25,.5,.25 --kernel-y .25,.5,.25"};
  }

  void declare_own(Options& options) override {
    options.rows(
        "--kernel",
        "Rows of weights, with semicolons between them; or one list, with --size or for a square",
        [this](std::span<const double> row) {
          if (rows_ > 0 && row.size() * rows_ != kernel_.size())
            throw UsageError("--kernel has rows of different lengths; give equal ones");
          kernel_.insert(kernel_.end(), row.begin(), row.end());
          ++rows_;
        });
    declare_size(options, "WIDTH,HEIGHT of a --kernel that is one list");
    options.numbers("--kernel-x", 0, "Weights along the rows, in place of --kernel",
                    [this](auto values) { across_.assign(values.begin(), values.end()); });
    options.numbers("--kernel-y", 0, "Weights down the columns",
                    [this](auto values) { down_.assign(values.begin(), values.end()); });
    declare_type(options);
  }

  [[nodiscard]] Window window() const {
    if (size()) return *size();
    const auto count = static_cast<int>(kernel_.size());
    const auto side = static_cast<int>(std::lround(std::sqrt(count)));
    const int rows = rows_ == 1 && side * side == count ? side : static_cast<int>(rows_);
    return {count / rows, rows};
  }

  void apply(Context& context, const Input& input, const ImageView& output,
             const Edge& edge) const override {
    if (kernel_.empty() == (across_.empty() && down_.empty()))
      throw UsageError("give either --kernel, or --kernel-x and --kernel-y");
    if (!kernel_.empty())
      return correlate(context, input, kernel_, window(), output, {edge.border, edge.fill});
    const std::vector<float> unchanged{1};
    correlate_separable(context, input, across_.empty() ? unchanged : across_,
                        down_.empty() ? unchanged : down_, output, {edge.border, edge.fill});
  }

  std::vector<float> kernel_;
  std::size_t rows_ = 0;
  std::vector<float> across_;
  std::vector<float> down_;
};

}  // namespace

void add_correlate_commands(Commands& commands) {
  commands.push_back(std::make_unique<SobelCommand>());
  commands.push_back(std::make_unique<CorrelateCommand>());
}

}  // namespace subtexel::cli
