#include "command_line.hpp"
#include "subtexel/io.hpp"

namespace subtexel::cli {
namespace {

class LutCommand final : public Command {
 public:
  [[nodiscard]] Help help() const override {
    return {"lut", "Apply a colour look-up table to images",
            "  subtexel lut photo.jpg graded.jpg --lut look.cube\n"
            "  subtexel lut frames graded --lut look.cube --filter linear"};
  }

  void declare(Options& options) override {
    options.word("--lut", "A .cube file", [this](const std::string& path) { path_ = path; });
    options.choice<LutFilter>("--filter", options_.filter, "How a 3-D table is read");
  }

  void check() const override {
    if (path_.empty()) throw UsageError("--lut is missing; give a .cube file");
    lut_ = read_lut(path_);
  }

  // apply_lut() copies a fourth channel unchanged, so a file of four channels can keep its bands.
  [[nodiscard]] bool takes_bands(Shape whole) const override { return whole.channels == 4; }

  [[nodiscard]] std::optional<Format> format_to_read(Shape whole) const override {
    return whole.channels % 2 == 0 ? Format::rgba : Format::rgb;
  }

  [[nodiscard]] Output output_for(const ImageView& input) const override {
    return {input.type(), input.shape()};
  }

  [[nodiscard]] double cpu_rate() const override { return 2e9; }

  void run(Context& context, const Input& input, const ImageView& output) const override {
    apply_lut(context, input, output, lut_.value(), options_);
  }

 private:
  std::filesystem::path path_;
  LutOptions options_;
  mutable std::optional<Lut> lut_;  // read by check(), once for all images
};

}  // namespace

void add_lut_commands(Commands& commands) { commands.push_back(std::make_unique<LutCommand>()); }

}  // namespace subtexel::cli
