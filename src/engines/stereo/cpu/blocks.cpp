// Block matching on the CPU, by sums of absolute differences of the slopes. A task takes a band of
// rows, with disparities across the vector lanes. For each column and disparity it keeps a running
// sum down the window's rows, and a second running sum adds those along the row. So the cost for a
// pixel does not depend on the window.
#include "engines/stereo/stages.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engines/stereo/cpu/blocks.cpp"
#include <hwy/foreach_target.h>

#include "engines/stereo/cpu/chooser-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace subtexel::detail::HWY_NAMESPACE {
namespace {

using namespace matching;

class BlockBand {
 public:
  BlockBand(const MatchJob& job, Arena& arena)
      : job_(job),
        pitch_(round_up(job.cells, kTotals)),
        chooser_(job, arena),
        totals_(arena.take<std::int16_t>(pitch_)),
        columns_(arena.take<std::int16_t>(pitch_ * (job.width + 2 * job.radius + 1))) {
    std::fill(columns_, column(job.width + job.radius), 0);
  }

  void run(const Band& band) const {
    const int radius = job_.radius;
    for (int y = band.begin - radius - 1; y < band.begin + radius; ++y) {
      for (int u = -radius; u < job_.width + radius; ++u) {
        std::int16_t* sums = column(u);
        const Distances entering(job_, u, y);
        for (int i = 0; i < pitch_; i += kTotals) add(sums + i, entering(i));
      }
    }
    for (int y = band.begin; y < band.end; ++y) {
      allow_interrupt();
      std::fill_n(totals_, pitch_, 0);
      for (int u = -2 * radius; u < job_.width; ++u) take_column(u, y);
    }
  }

 private:
  class Distances {
   public:
    Distances(const MatchJob& job, int u, int y)
        : left_(hn::Set(DI16(), job.left_slopes(u, clamped_index(y, job.height)))),
          right_(&job.right_slopes(u, clamped_index(y, job.height))) {}

    VI16 operator()(int cell) const { return hn::Abs(load_widened(right_ + cell) - left_); }

   private:
    VI16 left_;
    const std::uint8_t* right_;
  };

  static HWY_INLINE VI16 add(std::int16_t* sums, VI16 change) {
    const VI16 sum = hn::Load(DI16(), sums) + change;
    hn::Store(sum, DI16(), sums);
    return sum;
  }

  // The vertical sums of column u. The column at -radius - 1 stays zero, and is what is subtracted
  // while a row's first window fills.
  [[nodiscard]] std::int16_t* column(int u) const {
    return columns_ + (u + job_.radius + 1) * pitch_;
  }

  HWY_INLINE void take_column(int u, int y) const {
    const int radius = job_.radius;
    const Distances entering(job_, u + radius, y + radius);
    const Distances leaving(job_, u + radius, y - radius - 1);
    std::int16_t* newest = column(u + radius);
    const std::int16_t* oldest = column(std::max(u, 0) - radius - 1);
    std::int16_t* totals = totals_;
    const auto totals_from = [&](int i) HWY_ATTR {
      return add(totals + i,
                 add(newest + i, entering(i) - leaving(i)) - hn::Load(DI16(), oldest + i));
    };
    if (u >= 0) return chooser_.choose(u, y, totals_from);
    for (int i = 0; i < pitch_; i += kTotals) totals_from(i);
  }

  const MatchJob& job_;
  std::ptrdiff_t pitch_;
  Chooser chooser_;
  std::int16_t* totals_;
  std::int16_t* columns_;
};

void choose_by_blocks(ContextState& state, const MatchJob& job) {
  state.for_each_band(1, job.height, 1, std::int64_t{job.width} * job.height * job.cells,
                      [&](const Band& band, Arena& arena) { BlockBand(job, arena).run(band); });
}

}  // namespace
}  // namespace subtexel::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace subtexel::detail {

HWY_EXPORT(choose_by_blocks);
void matching::on_cpu::choose_by_blocks(ContextState& state, const MatchJob& job) {
  HWY_DYNAMIC_DISPATCH(choose_by_blocks)(state, job);
}

}  // namespace subtexel::detail
#endif
