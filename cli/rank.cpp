// The median, erode and dilate commands.
#include <cmath>

#include <fmt/format.h>

#include "base/option_limits.hpp"
#include "filter.hpp"

namespace subtexel::cli {
namespace {

// The pixels whose centres lie in the ellipse that touches the window's edges.
std::vector<std::uint8_t> ellipse_in(Window size) {
  if (std::max(size.width, size.height) > detail::kMaxFootprintSide)
    throw UsageError(fmt::format("--disc takes sides of at most {}; give a smaller --size",
                                 detail::kMaxFootprintSide));
  std::vector<std::uint8_t> cells;
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x)
      cells.push_back(
          std::hypot((2.0 * x + 1) / size.width - 1, (2.0 * y + 1) / size.height - 1) <= 1 ? 1 : 0);
  }
  return cells;
}

class RankCommand final : public FilterCommand {
 public:
  using Operation = void (*)(Context&, const ImageView&, Window, const ImageView&,
                             const RankOptions&);

  RankCommand(Operation operation, Help help)
      : FilterCommand(Border::replicate), operation_(operation), help_(help) {}

 private:
  [[nodiscard]] Help help() const override { return help_; }

  [[nodiscard]] double cpu_rate() const override {
    const Window window = size().value_or(1);
    const bool has_network = window == 3 || window == 5 || window == 7;
    return operation_ != Operation{median} || has_network ? 5e9 : 1e9 / window.height;
  }

  void declare_own(Options& options) override {
    declare_size(options, "Side of the window, or WIDTH,HEIGHT");
    if (operation_ == Operation{median}) return declare_invalid(options);
    options.flag("--disc", is_disc_,
                 "Take only the pixels within the ellipse that fills the window");
    options.rows(
        "--footprint", "In place of --size, rows of 0 and 1, as in '0,1,0;1,1,1;0,1,0'",
        [this](std::span<const double> row) {
          if (rows_++ > 0 && row.size() != columns_)
            throw UsageError("--footprint has rows of different lengths; give them one length");
          columns_ = row.size();
          for (const double cell : row) cells_.push_back(cell != 0 ? 1 : 0);
        });
  }

  void apply(Context& context, const Input& input, const ImageView& output,
             const Edge& edge) const override {
    if (rows_ > 0 && (size() || is_disc_))
      throw UsageError("--footprint has its own size; leave out --size and --disc");
    const Window window = rows_ > 0 ? Window(static_cast<int>(columns_), rows_) : required_size();
    operation_(context, input, window, output,
               {edge.border, edge.fill, is_disc_ ? ellipse_in(window) : cells_, edge.invalid});
  }

  Operation operation_;
  Help help_;
  bool is_disc_ = false;
  std::vector<std::uint8_t> cells_;
  std::size_t columns_ = 0;
  int rows_ = 0;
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
               "  subtexel dilate mask.png wider.png --size 9,3\n"
               "  subtexel dilate mask.png rounder.png --size 15 --disc"});
}

}  // namespace subtexel::cli
