// The arithmetic of lut/arithmetic.hpp in SIMD vectors. Cells are found with a pixel in each lane.
// Their points are then mixed with a channel in each lane, so that a point is one load and not
// three gathers. Included once per target.
#if defined(SUBTEXEL_LUT_CPU_INTERPOLATE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SUBTEXEL_LUT_CPU_INTERPOLATE_INL
#undef SUBTEXEL_LUT_CPU_INTERPOLATE_INL
#else
#define SUBTEXEL_LUT_CPU_INTERPOLATE_INL
#endif

#include "base/simd/planes-inl.hpp"
#include "engines/lut/arithmetic.hpp"

HWY_BEFORE_NAMESPACE();
namespace subtexel::detail::HWY_NAMESPACE {

/// The most pixels of one call, all of whose working data stays in the L1 cache.
inline constexpr int kStretchPixels = 256;

struct Positions {
  VI32 index;
  VF32 fraction;
};

HWY_INLINE Positions positions_on(const TableAxis& axis, VF32 inputs) {
  const DF32 d;
  const VF32 free = fused(inputs, hn::Set(d, axis.scale), hn::Set(d, axis.offset));
  const VF32 clamped =
      hn::Min(hn::IfThenElseZero(hn::Gt(free, hn::Zero(d)), free), hn::Set(d, axis.last));
  const VI32 index = hn::ConvertTo(DI32(), clamped);
  return {index, hn::Sub(clamped, hn::ConvertTo(d, index))};
}

HWY_INLINE VF32 follow_curve(const Curves& curves, int channel, VF32 inputs) {
  const Positions at = positions_on(curves.axes[channel], inputs);
  const float* curve = curves.values + channel * curves.stride;
  const VF32 from = hn::GatherIndex(DF32(), curve, at.index);
  return fused(at.fraction, hn::Sub(hn::GatherIndex(DF32(), curve + 1, at.index), from), from);
}

/// For a lone 1-D table. Works in place, on whole vectors of pixels.
template <int Channels>
void apply_curves(const LutTables& tables, float* pixels, int count) {
  for (int x = 0; x < count; x += kLanes) {
    VF32 planes[Channels];
    load_planes(DF32(), pixels + x * Channels, planes);
    for (int c = 0; c < colours_in(Channels); ++c) {
      planes[c] = hn::Mul(follow_curve(tables.curves, c, planes[c]), hn::Set(DF32(), tables.gain));
    }
    store_planes(planes, DF32(), pixels + x * Channels);
  }
}

/// The lattice cell of each pixel of a stretch. For tetrahedral interpolation, the fractions are
/// sorted from largest to smallest, and `second` and `third` index the two inner points of the path
/// from the lowest corner to the highest.
struct Cells {
  alignas(64) std::int32_t corner[kStretchPixels];
  alignas(64) std::int32_t second[kStretchPixels];
  alignas(64) std::int32_t third[kStretchPixels];
  alignas(64) float fractions[3][kStretchPixels];
};

HWY_INLINE void choose_tetrahedra(const Lattice& lattice, VI32 corner, VF32 (&fractions)[3],
                                  Cells& cells, int x) {
  const DI32 d;
  const auto [red, green, blue] = fractions;
  const VF32 upper = hn::Max(red, green);
  const VF32 lower = hn::Min(red, green);
  const auto above = [d](VF32 a, VF32 b) HWY_ATTR { return hn::RebindMask(d, hn::Gt(a, b)); };
  const auto step = [&](int axis) HWY_ATTR { return hn::Set(d, lattice.steps[axis]); };
  const VI32 leader = hn::IfThenElse(above(green, red), step(1), step(0));
  const VI32 follower = hn::IfThenElse(above(green, red), step(0), step(1));
  const VI32 first = hn::IfThenElse(above(blue, upper), step(2), leader);
  const VI32 other_of_two = hn::IfThenElse(above(blue, lower), step(2), follower);
  hn::Store(hn::Add(corner, first), d, cells.second + x);
  hn::Store(hn::Add(corner, hn::Add(leader, other_of_two)), d, cells.third + x);
  fractions[0] = hn::Max(upper, blue);
  fractions[1] = hn::Max(lower, hn::Min(upper, blue));
  fractions[2] = hn::Min(lower, blue);
}

template <int Channels, LutFilter Filter>
HWY_INLINE void find_cells(const LutTables& tables, const float* pixels, int count, Cells& cells) {
  for (int x = 0; x < count; x += kLanes) {
    VF32 planes[Channels];
    load_planes(DF32(), pixels + x * Channels, planes);
    VI32 corner = hn::Zero(DI32());
    VF32 fractions[3];
    HWY_UNROLL(3)
    for (int c = 0; c < 3; ++c) {
      if (tables.curves.values != nullptr) planes[c] = follow_curve(tables.curves, c, planes[c]);
      const Positions at = positions_on(tables.lattice.axes[c], planes[c]);
      corner = hn::Add(corner, hn::Mul(at.index, hn::Set(DI32(), tables.lattice.steps[c])));
      fractions[c] = at.fraction;
    }
    hn::Store(corner, DI32(), cells.corner + x);
    if (Filter == LutFilter::tetrahedral)
      choose_tetrahedra(tables.lattice, corner, fractions, cells, x);
    for (int c = 0; c < 3; ++c) hn::Store(fractions[c], DF32(), cells.fractions[c] + x);
  }
}

using DPoint = hn::FixedTag<float, 4>;
using VPoint = hn::Vec<DPoint>;

/// sum + fraction * (to - from)
HWY_INLINE VPoint advance(VPoint sum, VPoint from, VPoint to, float fraction) {
#if HWY_TARGET == HWY_EMU128
  return fused(hn::Set(DPoint(), fraction), hn::Sub(to, from), sum);
#else
  return hn::MulAdd(hn::Set(DPoint(), fraction), hn::Sub(to, from), sum);
#endif
}

template <LutFilter Filter>
HWY_INLINE VPoint mix_cell(const Lattice& lattice, const Cells& cells, int x) {
  const auto point = [&](int index)
                         HWY_ATTR { return hn::Load(DPoint(), lattice.points[index].at); };
  const int corner = cells.corner[x];
  if constexpr (Filter == LutFilter::linear) {
    const auto mix = [&](VPoint from, VPoint to, int axis)
                         HWY_ATTR { return advance(from, from, to, cells.fractions[axis][x]); };
    const auto edge = [&](int low) HWY_ATTR { return mix(point(low), point(low + 1), 0); };
    const auto face = [&](int low)
                          HWY_ATTR { return mix(edge(low), edge(low + lattice.steps[1]), 1); };
    return mix(face(corner), face(corner + lattice.steps[2]), 2);
  } else {
    const VPoint lowest = point(corner);
    const VPoint second = point(cells.second[x]);
    const VPoint third = point(cells.third[x]);
    const VPoint highest = point(corner + 1 + lattice.steps[1] + lattice.steps[2]);
    VPoint sum = advance(lowest, lowest, second, cells.fractions[0][x]);
    sum = advance(sum, second, third, cells.fractions[1][x]);
    return advance(sum, third, highest, cells.fractions[2][x]);
  }
}

/// Applies a 3-D table, after the 1-D table if there is one. Works in place. `pixels` needs room
/// for whole vectors of pixels, and for one more element.
template <int Channels, LutFilter Filter>
HWY_FLATTEN void apply_lattice(const LutTables& tables, float* pixels, int count) {
  Cells cells;
  find_cells<Channels, Filter>(tables, pixels, count, cells);
  const Lattice lattice = tables.lattice;  // a copy, which the stores below cannot alias
  const VPoint gain = hn::Set(DPoint(), tables.gain);
  const auto colours = hn::FirstN(DPoint(), 3);
  for (int x = 0; x < count; ++x) {
    float* pixel = pixels + x * Channels;
    const VPoint result = hn::Mul(mix_cell<Filter>(lattice, cells, x), gain);
    // With three channels, the next pixel overwrites the fourth lane.
    hn::StoreU(Channels == 3 ? result : hn::IfThenElse(colours, result, hn::LoadU(DPoint(), pixel)),
               DPoint(), pixel);
  }
}

}  // namespace subtexel::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
