#pragma once

#include "core/context_state.hpp"
#include "separable/plans.hpp"

namespace subtexel::detail {

/// A CPU plan whose work is shared out as bands of output rows.
class BandedPlan : public CpuResizePlan {
 public:
  void run(ContextState& state, const Batch& source, const Batch& target) const final {
    // The widest vectors hold 16 rows.
    constexpr int kGranule = 16;
    const std::int64_t work = source.row_size() * source.height + target.row_size() * target.height;
    state.for_each_band(
        target.count(), target.height, kGranule, work,
        [&](const Band& band, Arena& arena) { run_band(source, target, band, arena); });
  }

 private:
  virtual void run_band(const Batch& source, const Batch& target, const Band& band,
                        Arena& arena) const = 0;
};

}  // namespace subtexel::detail
