// Hirschmüller's semi-global matching on the CPU, with disparities across the vector lanes. Costs
// are cheaper to recompute than to read from memory, so only the upward path is stored as a volume.
// There are two passes:
//
// First, bands of columns run the upward path. They also run the downward path, but only save its
// state at the top of each band of rows. Then bands of rows resume the downward path from there,
// run the two horizontal paths, add up all four, and choose.
#include "engines/stereo/stages.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engines/stereo/cpu/paths.cpp"
#include <hwy/foreach_target.h>

#include "engines/stereo/cpu/chooser-inl.hpp"
#include "engines/stereo/cpu/cost_row-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace subtexel::detail::HWY_NAMESPACE {
namespace {

using namespace matching;

template <class D>
HWY_INLINE std::uint8_t least_byte(D d, hn::Vec<D> bytes) {
  if constexpr (hn::MaxLanes(D()) > 16) {
    const hn::Half<D> half;
    return least_byte(half, hn::Min(hn::LowerHalf(half, bytes), hn::UpperHalf(half, bytes)));
  } else {
    const hn::Repartition<std::uint16_t, D> d16;
    const auto high = hn::BitCast(d, hn::ShiftRight<8>(hn::BitCast(d16, bytes)));
    const auto pairs = hn::BitCast(d16, hn::Min(bytes, high));
#if HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2
    return static_cast<std::uint8_t>(_mm_cvtsi128_si32(_mm_minpos_epu16(pairs.raw)));
#else
    return static_cast<std::uint8_t>(hn::GetLane(hn::MinOfLanes(d16, pairs)));
#endif
  }
}

/// The current path costs L of several rows or columns ("lines"), with a byte for each cell. A
/// vector of 255s separates the lines, and serves as the neighbour of the first and the last cell.
/// The middle byte of the vector before a line holds that line's least L.
class Paths {
 public:
  static std::int64_t bytes_for(const MatchJob& job, int lines) {
    return std::int64_t{lines} * (job.volumes.cell_pitch + kVectorBytes) + kVectorBytes;
  }

  Paths(const MatchJob& job, std::uint8_t* memory)
      : pitch_(job.volumes.cell_pitch), p1_(static_cast<std::uint8_t>(job.p1)), memory_(memory) {}

  Paths(const MatchJob& job, int lines, Arena& arena)
      : Paths(job, arena.take<std::uint8_t>(bytes_for(job, lines))) {
    std::fill_n(memory_, bytes_for(job, lines), 255);
    for (int line = 0; line < lines; ++line) restart(line);
  }

  void restart(int line) const {
    std::fill_n(cells_of(line), pitch_, 0);
    cells_of(line)[kLeast] = 0;
  }

  /// Copies `lines` lines, with the vector before each.
  void copy_to(const Paths& other, int first, int lines) const {
    std::copy(memory_, cells_of(lines) - kVectorBytes, other.cells_of(first) - kVectorBytes);
  }

  /// Advances a line by one pixel. With m as the least old L, the new L(d) is costs(d) + min(L(d),
  /// L(d - 1) + p1, L(d + 1) + p1, m + p2) - m. It is also stored to `copy`, unless that is null.
  HWY_INLINE void step(int line, const std::uint8_t* costs, std::uint8_t p2,
                       std::uint8_t* copy = nullptr) const {
    const DU8 d;
    std::uint8_t* cells = cells_of(line);
    const VU8 p1 = hn::Set(d, p1_);
    const VU8 least = hn::Set(d, cells[kLeast]);
    const VU8 jump = hn::SaturatedAdd(least, hn::Set(d, p2));
    VU8 below = hn::LoadU(d, cells - 1);
    VU8 new_least = hn::Set(d, 255);
    for (int i = 0, pitch = pitch_; i < pitch; i += kVectorBytes) {
      const VU8 beside = hn::SaturatedAdd(hn::Min(below, hn::LoadU(d, cells + i + 1)), p1);
      const VU8 extra = hn::Min(hn::Min(hn::Load(d, cells + i), beside), jump) - least;
      const VU8 sum = hn::SaturatedAdd(extra, hn::Load(d, costs + i));
      below = hn::LoadU(d, cells + i + kVectorBytes - 1);
      hn::Store(sum, d, cells + i);
      if (copy != nullptr) hn::Store(sum, d, copy + i);
      new_least = hn::Min(new_least, sum);
    }
    cells[kLeast] = least_byte(d, new_least);
  }

  [[nodiscard]] std::uint8_t* cells_of(int line) const {
    return memory_ + std::int64_t{line} * (pitch_ + kVectorBytes) + kVectorBytes;
  }

 private:
  static constexpr int kLeast = -kVectorBytes / 2;

  int pitch_;
  std::uint8_t p1_;
  std::uint8_t* memory_;
};

/// The layout of the job's volume memory. It holds the downward paths' saved state for each band of
/// rows but the first, and then the upward path's volume.
class Bands {
 public:
  Bands(const ContextState& state, const MatchJob& job)
      : job_(job),
        rows_(std::max(divide_up(job.height, state.threads()), kLeastRows)),
        copy_bytes_(Paths::bytes_for(job, job.width)),
        row_bytes_(std::int64_t{job.width} * job.volumes.cell_pitch) {}

  [[nodiscard]] int rows() const { return rows_; }
  [[nodiscard]] int last_top() const { return round_down(job_.height - 1, rows_); }
  [[nodiscard]] std::int64_t work() const { return row_bytes_ * job_.height; }
  [[nodiscard]] std::int64_t bytes() const {
    return copies_bytes() + (job_.has_upward_path() ? work() : 0);
  }

  [[nodiscard]] std::uint8_t* copy_for(int top) const {
    return job_.volume_memory + (top / rows_ - 1) * copy_bytes_;
  }

  [[nodiscard]] std::uint8_t* upward(int u, int y) const {
    return job_.volume_memory + copies_bytes() + y * row_bytes_ +
           std::int64_t{u} * job_.volumes.cell_pitch;
  }

 private:
  static constexpr int kLeastRows = 8;

  [[nodiscard]] std::int64_t copies_bytes() const { return last_top() / rows_ * copy_bytes_; }

  const MatchJob& job_;
  int rows_;
  std::int64_t copy_bytes_;
  std::int64_t row_bytes_;
};

void run_columns(const MatchJob& job, const Bands& bands, int begin, int end, Arena& arena) {
  const int pitch = job.volumes.cell_pitch;
  CostRow row(job, begin, end, arena);
  auto* costs = arena.take<std::uint8_t>(pitch);
  const Paths paths(job, end - begin, arena);
  for (int y = 0; y < bands.last_top(); ++y) {
    allow_interrupt();
    row.load(y);
    for (int u = begin; u < end; ++u) {
      row.write(u, costs);
      paths.step(u - begin, costs, job.p2_down(u, y));
    }
    if ((y + 1) % bands.rows() == 0)
      paths.copy_to({job, bands.copy_for(y + 1)}, begin, end - begin);
  }
  if (!job.has_upward_path()) return;
  for (int u = begin; u < end; ++u) paths.restart(u - begin);
  for (int y = job.height - 1; y >= 0; --y) {
    allow_interrupt();
    row.load(y);
    std::uint8_t* stored = bands.upward(begin, y);
    for (int u = begin; u < end; ++u, stored += pitch) {
      row.write(u, costs);
      paths.step(u - begin, costs, job.p2_down(u, y + 1), stored);
    }
  }
}

void run_rows(const MatchJob& job, const Bands& bands, const Band& band, Arena& arena) {
  const std::ptrdiff_t pitch = job.volumes.cell_pitch;
  CostRow row(job, 0, job.width, arena);
  const Chooser chooser(job, arena);
  auto* costs = arena.take<std::uint8_t>(pitch * job.width);
  auto* backward = arena.take<std::uint8_t>(pitch * job.width);
  auto* zeros = arena.take<std::uint8_t>(pitch);
  std::fill_n(zeros, pitch, 0);
  const Paths across(job, 1, arena);
  const Paths down(job, job.width, arena);
  if (band.begin > 0) Paths(job, bands.copy_for(band.begin)).copy_to(down, 0, job.width);
  for (int y = band.begin; y < band.end; ++y) {
    allow_interrupt();
    row.load(y);
    across.restart(0);
    for (int u = job.width - 1; u >= 0; --u) {
      row.write(u, costs + u * pitch);
      across.step(0, costs + u * pitch, job.p2_across(u + 1, y), backward + u * pitch);
    }
    across.restart(0);
    const std::uint8_t* upward = job.has_upward_path() ? bands.upward(0, y) : zeros;
    const std::ptrdiff_t upward_step = job.has_upward_path() ? pitch : 0;
    for (int u = 0; u < job.width; ++u, upward += upward_step) {
      const std::uint8_t* own = costs + u * pitch;
      across.step(0, own, job.p2_across(u, y));
      down.step(u, own, job.p2_down(u, y));
      const std::uint8_t* forward = across.cells_of(0);
      const std::uint8_t* downward = down.cells_of(u);
      chooser.choose(u, y, [&](int i) HWY_ATTR {
        return load_widened(backward + u * pitch + i) + load_widened(forward + i) +
               load_widened(downward + i) + load_widened(upward + i);
      });
    }
  }
}

Volumes plan_volumes(ContextState& state, const MatchJob& job) {
  MatchJob planned = job;
  planned.volumes.cell_pitch = planned.volumes.reach = round_up(job.cells, kVectorBytes);
  planned.volumes.bytes = Bands(state, planned).bytes();
  return planned.volumes;
}

void choose_by_paths(ContextState& state, const MatchJob& job) {
  const Bands bands(state, job);
  state.for_each_band(1, job.width, divide_up(job.width, state.threads()), bands.work(),
                      [&](const Band& band, Arena& arena) {
                        run_columns(job, bands, band.begin, band.end, arena);
                      });
  state.for_each_band(1, job.height, bands.rows(), bands.work(),
                      [&](const Band& band, Arena& arena) { run_rows(job, bands, band, arena); });
}

}  // namespace
}  // namespace subtexel::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace subtexel::detail {

HWY_EXPORT(plan_volumes);
matching::Volumes matching::on_cpu::plan_volumes(ContextState& state, const MatchJob& job) {
  return HWY_DYNAMIC_DISPATCH(plan_volumes)(state, job);
}

HWY_EXPORT(choose_by_paths);
void matching::on_cpu::choose_by_paths(ContextState& state, const MatchJob& job) {
  HWY_DYNAMIC_DISPATCH(choose_by_paths)(state, job);
}

}  // namespace subtexel::detail
#endif
