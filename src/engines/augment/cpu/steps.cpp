// augment() on the CPU, a row at a time. The loops are the shared definitions, which have no
// branches, so that the compiler vectorises them for each instruction set.
#include "engines/augment/cpu/rows.hpp"
#include "engines/augment/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engines/augment/cpu/steps.cpp"
#include <hwy/foreach_target.h>

#include "base/simd/levels-inl.hpp"
#include "engines/augment/cpu/affine-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace subtexel::detail::HWY_NAMESPACE {
namespace {

using namespace augmenting;

Table counted_table(const Step& step, const std::uint32_t* counts) {
  Summary summary{0, kLevels, 0, 0, 0};
  for (int level = 0; level < kLevels; ++level) {
    if (counts[level] == 0) continue;
    summary = {summary.pixels + counts[level], std::min(summary.lowest, level), level,
               counts[level], summary.sum + std::uint64_t{counts[level]} * unsigned(level)};
  }
  Table table;
  std::uint32_t darker = 0;
  for (std::size_t level = 0; level < table.size(); darker += counts[level++]) {
    table[level] = static_cast<std::uint8_t>(counted_level(
        step.kind, static_cast<float>(step.amount), summary, static_cast<int>(level), darker));
  }
  return table;
}

void look_up(const Rows& rows, const std::uint32_t* counts) {
  const Step& step = *rows.entry.step;
  const bool is_shared = counts == nullptr || step.kind == StepKind::contrast;
  const int period = is_shared ? 1 : rows.entry.target.channels;
  LevelColumn columns[3];
  for (int c = 0; c < period; ++c)
    columns[c].assign(counts == nullptr ? table_of(step)
                                        : counted_table(step, counts + c * kLevels));
  rows.for_each([&](int y, std::uint8_t* target) HWY_ATTR {
    (period == 1 ? replace_levels<1> : replace_levels<3>)(columns, rows.source(y),
                                                          rows.bytes() / period, target);
  });
}

template <class Change>
HWY_INLINE void change_colours(const Rows& rows, const Change& change) {
  // A stretch is split into planes, changed and interleaved again, in whole vectors. A row's last
  // vector may hold stale pixels, which are not copied to the target.
  constexpr int kStretch = 4 * kVectorBytes;
  alignas(64) std::uint8_t packed[3 * kStretch] = {};
  alignas(64) std::uint8_t planes[3][kStretch] = {};
  rows.for_each([&](int y, std::uint8_t* target) HWY_ATTR {
    for (int first = 0; first < rows.bytes(); first += 3 * kStretch) {
      const int bytes = std::min(3 * kStretch, rows.bytes() - first);
      const int count = round_up(bytes / 3, kVectorBytes);
      std::copy_n(rows.source(y) + first, bytes, packed);
      VU8 vectors[3];
      for (int x = 0; x < count; x += kVectorBytes) {
        load_planes(DU8(), packed + 3 * x, vectors);
        for (int c = 0; c < 3; ++c) hn::Store(vectors[c], DU8(), planes[c] + x);
      }
      for (int x = 0; x < count; ++x) {
        const Rgb pixel = change(Rgb{planes[0][x], planes[1][x], planes[2][x]});
        planes[0][x] = static_cast<std::uint8_t>(pixel.red);
        planes[1][x] = static_cast<std::uint8_t>(pixel.green);
        planes[2][x] = static_cast<std::uint8_t>(pixel.blue);
      }
      for (int x = 0; x < count; x += kVectorBytes) {
        for (int c = 0; c < 3; ++c) vectors[c] = hn::Load(DU8(), planes[c] + x);
        store_planes(vectors, DU8(), packed + 3 * x);
      }
      std::copy_n(packed, bytes, target + first);
    }
  });
}

// A float32 division vectorises, and is exact here after truncation: the operands are too small for
// its rounding to reach the next whole number.
struct HueTools {
  [[nodiscard]] static int quotient(int dividend, int divisor) {
    return static_cast<int>(static_cast<float>(dividend) / static_cast<float>(greater(divisor, 1)));
  }
  [[nodiscard]] static int falls_short(int hue) { return hue_falls_short(hue); }
};

HWY_FLATTEN void change_colours(const Rows& rows) {
  const ColourChange change = ColourChange::of(*rows.entry.step);
  if (change.is_hue) {
    change_colours(rows,
                   [change](Rgb pixel) HWY_ATTR { return turned(pixel, change.turn, HueTools{}); });
  } else {
    change_colours(rows,
                   [change](Rgb pixel) HWY_ATTR { return saturated(pixel, change.saturation); });
  }
}

HWY_FLATTEN void sharpen(const Rows& rows, Arena& arena) {
  const auto factor = static_cast<float>(rows.entry.step->amount);
  const int step = rows.entry.source.channels;
  const int bytes = rows.bytes();
  auto* HWY_RESTRICT columns = arena.take<std::uint16_t>(bytes);
  rows.for_each([&, factor, step, bytes, columns](int y, std::uint8_t* HWY_RESTRICT target)
                    HWY_ATTR {
                      const std::uint8_t* own = rows.source(y);
                      std::copy_n(own, bytes, target);
                      if (y == 0 || y == rows.entry.source.height - 1) return;
                      const std::uint8_t* above = rows.source(y - 1);
                      const std::uint8_t* below = rows.source(y + 1);
                      for (int i = 0; i < bytes; ++i)
                        columns[i] = static_cast<std::uint16_t>(above[i] + own[i] + below[i]);
                      for (int i = step; i < bytes - step; ++i) {
                        target[i] = static_cast<std::uint8_t>(sharpened(
                            columns[i - step] + columns[i] + columns[i + step], own[i], factor));
                      }
                    });
}

HWY_FLATTEN void blur(const Rows& rows, Arena& arena) {
  const BoxPass box(rows.entry);
  const Batch& source = rows.entry.source;
  const int bytes = rows.bytes();
  const int step = source.channels;
  const int margin = (box.radius + 1) * step;
  auto* HWY_RESTRICT sums = arena.take<std::uint32_t>(bytes);
  std::uint8_t* padded = arena.take<std::uint8_t>(bytes + 2 * margin) + margin;
  rows.for_each([&, box, bytes, sums](int y, std::uint8_t* HWY_RESTRICT target) HWY_ATTR {
    if (!box.is_vertical) {
      std::copy_n(rows.source(y), bytes, padded);
      for (int i = 0; i < margin; ++i) {
        padded[-1 - i] = padded[step - 1 - i];
        padded[bytes + i] = padded[bytes + i - step];
      }
    }
    const auto tap_row = [&](int tap) {
      return box.is_vertical ? rows.source(std::clamp(y + tap, 0, source.height - 1))
                             : padded + tap * step;
    };
    std::copy_n(tap_row(box.radius), bytes, sums);
    for (int tap = -box.radius; tap < box.radius; ++tap) {
      const std::uint8_t* HWY_RESTRICT taps = tap_row(tap);
      for (int i = 0; i < bytes; ++i) sums[i] += taps[i];
    }
    const std::uint8_t* before = tap_row(-box.radius - 1);
    const std::uint8_t* after = tap_row(box.radius + 1);
    for (int i = 0; i < bytes; ++i) target[i] = box.mean(sums[i], unsigned{before[i]} + after[i]);
  });
}

}  // namespace

void augment_band(StepKernel kernel, const StepEntry& entry, const std::uint32_t* counts,
                  const Band& band, Arena& arena) {
  const Rows rows{entry, band};
  switch (kernel) {
    case StepKernel::levels:
    case StepKernel::counted_levels: return look_up(rows, counts);
    case StepKernel::colours: return change_colours(rows);
    case StepKernel::sharpen: return sharpen(rows, arena);
    case StepKernel::affine: return transform(rows);
    case StepKernel::box: return blur(rows, arena);
  }
}

}  // namespace subtexel::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace subtexel::detail {

HWY_EXPORT(augment_band);

void augmenting::augment_on_cpu(ContextState& state, const AugmentJob& job) {
  const int work_for_byte = job.kernel <= StepKernel::counted_levels ? 2 : 8;
  state.for_each_band_of_list(
      job.entries, &StepEntry::target, work_for_byte,
      [&](const StepEntry& entry, std::int64_t item, const Band& band, Arena& arena) {
        const std::uint32_t* counts =
            job.counts == nullptr ? nullptr : job.counts + item * job.channels() * kLevels;
        HWY_DYNAMIC_DISPATCH(augment_band)(job.kernel, entry, counts, band, arena);
      });
}

}  // namespace subtexel::detail
#endif
