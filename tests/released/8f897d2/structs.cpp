// Each struct keeps its fields' names, order and defaults, and stays an aggregate.
#include <algorithm>

#include <subtexel/io.hpp>

#include "program.hpp"

using namespace subtexel;
using namespace subtexel::stereo;

namespace {

using Rgb = std::array<float, 3>;

bool same(const Fill& a, const Fill& b) { return std::ranges::equal(a.values(), b.values()); }
bool same(const Metadata& a, const Metadata& b) { return a.format == b.format; }
bool same(const GpuInfo& a, const GpuInfo& b) { return a.index == b.index; }
bool same(Rect a, Rect b) { return a.left == b.left && a.bottom == b.bottom; }
bool same(Box a, Box b) { return a.left == b.left && a.bottom == b.bottom; }
bool same(Domain a, Domain b) { return a.first == b.first && a.last == b.last; }

template <class T>
bool same(const T& a, const T& b) {
  return a == b;
}

template <class T>
bool same(const std::optional<T>& a, const std::optional<T>& b) {
  return a && b ? same(*a, *b) : a.has_value() == b.has_value();
}

template <class T>
bool same(const std::vector<T>& a, const std::vector<T>& b) {
  return std::ranges::equal(a, b, [](const T& x, const T& y) { return same(x, y); });
}

}  // namespace

// FOR_EACH(M, (a), (b)) becomes M(a) M(b). Each rescan unrolls one more of up to 16 arguments.
#define RESCAN_4(...) RESCAN(RESCAN(RESCAN(RESCAN(__VA_ARGS__))))
#define RESCAN(...) __VA_ARGS__
#define BRACKETS ()
#define AGAIN() STEP
#define STEP(M, first, ...) M first __VA_OPT__(AGAIN BRACKETS(M, __VA_ARGS__))
#define FOR_EACH(M, ...) RESCAN_4(RESCAN_4(RESCAN_4(RESCAN_4(STEP(M, __VA_ARGS__, )))))

// NOLINTBEGIN(bugprone-macro-parentheses): an initialiser in braces cannot take brackets.
#define BY_POSITION(field, usual, other) other,
#define BY_NAME(field, usual, other) .field = other,
#define COMPARE(field, usual, other)                                                 \
  {                                                                                  \
    const decltype(by_default.field) first = usual, second = other;                  \
    expect(same(by_default.field, first), #field " is " #usual, __FILE__, __LINE__); \
    expect(same(by_position.field, second) && same(by_name.field, second),           \
           #field " is in its place", __FILE__, __LINE__);                           \
  }

/// Takes each field in order, as (its name, its default, another value).
#define CHECK_STRUCT(Struct, ...)                                 \
  {                                                               \
    const Struct by_default{};                                    \
    const Struct by_position{FOR_EACH(BY_POSITION, __VA_ARGS__)}; \
    const Struct by_name{FOR_EACH(BY_NAME, __VA_ARGS__)};         \
    FOR_EACH(COMPARE, __VA_ARGS__)                                \
  }
// NOLINTEND(bugprone-macro-parentheses)

void check_structs() {
  CHECK_STRUCT(Shape, (width, 0, 2), (height, 0, 3), (channels, 1, 4));
  CHECK_STRUCT(Strides, (row, 0, 2), (pixel, 0, 3), (channel, 0, 4));
  CHECK_STRUCT(Rect, (left, 0, 1), (top, 0, 2), (right, 0, 3), (bottom, 0, 4));
  CHECK_STRUCT(Box, (left, 0, 0.5), (top, 0, 1.5), (right, 0, 2.5), (bottom, 0, 3.5));
  CHECK_STRUCT(Point, (x, 0, 0.5), (y, 0, 1.5));
  CHECK_STRUCT(Domain, (first, 0, 0.5), (last, 1, 1.5));
  CHECK_STRUCT(Placement, (scale_x, 1, 0.5), (scale_y, 1, 1.5), (offset_x, 0, 2.5),
               (offset_y, 0, 3.5));
  CHECK_STRUCT(SizeRequest, (width, std::nullopt, 1), (height, std::nullopt, 2),
               (scale, std::nullopt, 0.5), (shorter_side, std::nullopt, 3));
  CHECK_STRUCT(ResizeOptions, (filter, Filter::cubic, Filter::area), (antialias, true, false),
               (crop, std::nullopt, (Rect{1, 2, 3, 4})), (box, std::nullopt, (Box{1, 2, 3, 4})),
               (fit, Fit::stretch, Fit::pad), (enlarge, true, false), (fill, 0, 7),
               (alpha, Alpha::none, Alpha::straight), (linear_light, false, true),
               (match, Match::none, Match::torch));
  CHECK_STRUCT(
      ConvertOptions, (source, Format::rgb, Format::nv12), (target, Format::rgba, Format::bgr),
      (fill, std::nullopt, 0.5), (matrix, YuvMatrix::bt709, YuvMatrix::bt601),
      (range, YuvRange::limited, YuvRange::full), (chroma, Chroma::nearest, Chroma::linear));
  CHECK_STRUCT(PreprocessOptions, (shorter_side, std::nullopt, 9),
               (crop_rounding, CropRounding::even, CropRounding::floor),
               (filter, Filter::linear, Filter::box), (antialias, true, false),
               (match, Match::none, Match::pillow), (fit, Fit::stretch, Fit::cover),
               (fill, 0, (Fill{1, 2, 3})), (crops, {}, {std::optional(Rect{})}),
               (flips, {}, {true}), (source, Format::rgb, Format::i420),
               (target, Format::rgb, Format::gray), (matrix, YuvMatrix::bt709, YuvMatrix::bt2020),
               (range, YuvRange::limited, YuvRange::full), (mean, {}, {0.5}), (std, {}, {0.25}));
  CHECK_STRUCT(SampleOptions, (filter, Filter::linear, Filter::cubic),
               (border, Border::replicate, Border::wrap), (fill, 0, 7), (normalized, false, true),
               (precision, Precision::full, Precision::texture),
               (fetch, Fetch::automatic, Fetch::global));
  CHECK_STRUCT(LookupOptions, (domain, std::nullopt, (Domain{2, 3})),
               (filter, Filter::linear, Filter::cubic),
               (precision, Precision::full, Precision::texture));
  CHECK_STRUCT(WarpOptions, (inverse, false, true), (filter, Filter::linear, Filter::cubic),
               (border, Border::constant, Border::wrap), (fill, 0, 7), (antialias, false, true),
               (alpha, Alpha::none, Alpha::straight),
               (precision, Precision::full, Precision::texture),
               (fetch, Fetch::automatic, Fetch::global));
  CHECK_STRUCT(GaussianOptions, (size, std::nullopt, Window(3, 5)),
               (border, Border::reflect101, Border::wrap), (fill, 0, 7),
               (alpha, Alpha::none, Alpha::straight));
  CHECK_STRUCT(BoxOptions, (border, Border::reflect101, Border::wrap), (fill, 0, 7),
               (alpha, Alpha::none, Alpha::straight));
  CHECK_STRUCT(CorrelateOptions, (border, Border::reflect101, Border::wrap), (fill, 0, 7));
  CHECK_STRUCT(RankOptions, (border, Border::replicate, Border::wrap), (fill, 0, 7));
  CHECK_STRUCT(SobelOptions, (output, Gradient::magnitude, Gradient::y), (size, 3, 5),
               (border, Border::reflect101, Border::wrap), (fill, 0, 7));
  CHECK_STRUCT(LutTable, (values, {}, {0.5F}), (domain_min, (Rgb{0, 0, 0}), (Rgb{1, 2, 3})),
               (domain_max, (Rgb{1, 1, 1}), (Rgb{4, 5, 6})));
  CHECK_STRUCT(LutOptions, (filter, LutFilter::tetrahedral, LutFilter::linear));
  CHECK_STRUCT(CameraParameters, (K, {}, Matrix{1}), (D, {}, {0.5}), (R, std::nullopt, Matrix{2}),
               (P, std::nullopt, Projection{3}),
               (model, CameraModel::pinhole, CameraModel::fisheye), (width, std::nullopt, 4),
               (height, std::nullopt, 5));
  CHECK_STRUCT(RigOptions, (R, std::nullopt, Matrix{2}),
               (T, std::nullopt, (std::array{1.0, 2.0, 3.0})));
  CHECK_STRUCT(MatchOptions, (num_disparities, 128, 2), (min_disparity, 0, 3),
               (method, Method::sgm, Method::bm), (quality, Quality::balanced, Quality::best),
               (window, std::nullopt, 5), (fill_holes, false, true), (p1, 20, 6), (p2, 140, 7),
               (uniqueness, 5, 8), (max_lr_difference, 1, 9), (speckle_size, 60, 10),
               (speckle_range, 1, 0.5), (subpixel, true, false));
  CHECK_STRUCT(CostVolumeOptions, (min_disparity, 0, 2), (cost, Cost::ad, Cost::census),
               (window, 1, 3));
  CHECK_STRUCT(CalibrationOptions, (kitti_gray, false, true));
  CHECK_STRUCT(Metadata, (format, {}, "png"), (shape, {}, (Shape{2, 3})),
               (type, Type::uint8, Type::uint16), (orientation, 1, 6),
               (icc_profile, {}, {std::byte{1}}), (exif, {}, {std::byte{2}}));
  CHECK_STRUCT(ReadOptions, (orient, true, false), (color, Color::keep, Color::srgb),
               (max_pixels, 1 << 29, 9), (draft, std::nullopt, 8));
  CHECK_STRUCT(WriteOptions, (quality, 90, 9), (metadata, std::nullopt, Metadata{"png"}),
               (background, std::nullopt, Fill(7)));
  CHECK_STRUCT(GpuInfo, (index, 0, 1), (name, {}, "GPU"), (compute_capability, 0, 90),
               (memory_bytes, 0, 2));
  CHECK_STRUCT(Info, (version, {}, "1"), (vector_target, {}, "neon"),
               (built_with_cuda, false, true), (gpus, {}, {GpuInfo{}}));
  EXPECT(Window(3) == Window(3, 3) && Window(3, 5).width == 3 && Window(3, 5).height == 5);
  EXPECT(Sigma(2).y == 2 && Sigma(2, 3).x == 2 && Sigma(2, 3).y == 3);
  EXPECT(same(Fill(std::vector{1.0, 2.0}), Fill{1, 2}) && Fill().values()[0] == 0);
}
