// The median, erode and dilate commands.
#include "filter.hpp"

namespace subtexel::cli {
namespace {

class RankCommand final : public FilterCommand {
 public:
  using Operation = void (*)(Context&, const ImageView&, Window, const ImageView&,
                             const RankOptions&);

  RankCommand(Operation operation, Help help)
      : FilterCommand(Border::replicate), operation_(operation), help_(help) {}

 private:
  [[nodiscard]] Help help() const override { return help_; }

  [[nodiscard]] double cpu_rate() const override {
    const Window window = required_size();
    const bool has_network = window == 3 || window == 5 || window == 7;
    return operation_ != Operation{median} || has_network ? 5e9 : 1e9 / window.height;
  }

  void declare_own(Options& options) override {
    declare_size(options, "Side of the window, or WIDTH,HEIGHT");
  }

  void apply(Context& context, const ImageView& input, const ImageView& output,
             const Edge& edge) const override {
    operation_(context, input, required_size(), output, {edge.border, edge.fill});
  }

  Operation operation_;
  Help help_;
};

}  // namespace

void add_rank_commands(Commands& commands) {
  const auto add = [&](RankCommand::Operation operation, Command::Help help) {
    commands.push_back(std::make_unique<RankCommand>(operation, help));
  };
  add(median, {"median", "Take the median of each window, which has odd sides",
               "  subtexel median scan.png clean.png --size 3"});
  add(erode, {"erode", "Take the least value of each window",
              "  subtexel erode mask.png thinner.png --size 5"});
  add(dilate, {"dilate", "Take the greatest value of each window",
               "  subtexel dilate mask.png wider.png --size 9,3"});
}

}  // namespace subtexel::cli
