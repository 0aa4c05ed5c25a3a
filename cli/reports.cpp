// The histogram and regions commands.
#include "reports.hpp"

#include <fmt/format.h>

#include "base/option_limits.hpp"
#include "command.hpp"
#include "command_line.hpp"
#include "inputs.hpp"
#include "messages.hpp"
#include "transfers.hpp"

namespace subtexel::cli {
namespace {

class HistogramReport final : public Report {
  [[nodiscard]] Command::Help help() const override {
    return {"histogram", "Print the counts of an image's values, with a column for each channel",
            "  subtexel histogram raw.png --bins 64 --range 0,4096"};
  }

  void declare(Options& options) override {
    options.integer("--bins", bins_, "How many there are");
    options.numbers("--range", 2, "FIRST,LAST: their outer edges; by default all levels, or 0,1",
                    [this](auto edges) {
                      range_ = {edges[0], edges[1]};
                    });
  }

  [[nodiscard]] std::string table_for(Context& context, Image image) const override {
    if (bins_ < 1 || bins_ > detail::kMaxBins)
      throw UsageError(
          fmt::format("--bins={} is out of range; give 1 to {}", bins_, detail::kMaxBins));
    const int channels = image.view().channels();
    const Image counts(context, Type::int64, {bins_, channels});
    std::vector<Image> owners;
    histogram(context, on_device(context, image, owners), counts, {range_});
    const Image fetched = on_host(context, counts);
    const auto* values = static_cast<const std::int64_t*>(fetched.view().data());
    std::string table = "bin";
    for (int c = 0; c < channels; ++c) table += fmt::format(",channel_{}", c);
    for (int bin = 0; bin < bins_; ++bin) {
      table += fmt::format("\n{}", bin);
      for (int c = 0; c < channels; ++c) table += fmt::format(",{}", values[c * bins_ + bin]);
    }
    return table;
  }

  int bins_ = 256;
  std::optional<Domain> range_;
};

class RegionsReport final : public Report {
  [[nodiscard]] Command::Help help() const override {
    return {"regions", "Print the area, box and centroid of each connected region of a mask",
            "  subtexel regions mask.png > parts.csv"};
  }

  void declare(Options& options) override {
    options.integer("--connectivity", options_.connectivity, "A pixel's neighbours: 4 or 8");
  }

  [[nodiscard]] std::string table_for(Context& context, Image image) const override {
    const Image mask = grey_of(has_alpha(image) ? flattened(image, 0) : std::move(image));
    const Image labels(context, Type::int32, mask.view().shape());
    std::vector<Image> owners;
    label(context, on_device(context, mask, owners), labels, options_);
    std::string table = "label,area,left,top,right,bottom,x,y";
    int number = 0;
    for (const auto& [area, box, x, y] : regions(context, labels)) {
      table += fmt::format("\n{},{},{},{},{},{},{:.3f},{:.3f}", ++number, area, box.left, box.top,
                           box.right, box.bottom, x, y);
    }
    return table;
  }

  [[nodiscard]] bool takes_bands() const override { return false; }

  LabelOptions options_;
};

}  // namespace

void Report::check() const {
  auto [context, pixel] = Trial();
  static_cast<void>(table_for(context, std::move(pixel)));
}

// One image never saves the time that CUDA takes to start, so only --device cuda uses the GPU.
void Report::print(const Settings& settings) const {
  Context context = settings.device == "cuda" ? Context::cuda() : Context::cpu(settings.threads);
  print_result(table_for(context, read_input(settings.paths.front(), settings, takes_bands())) +
               '\n');
}

std::vector<std::unique_ptr<Report>> all_reports() {
  std::vector<std::unique_ptr<Report>> reports;
  reports.push_back(std::make_unique<HistogramReport>());
  reports.push_back(std::make_unique<RegionsReport>());
  return reports;
}

}  // namespace subtexel::cli
