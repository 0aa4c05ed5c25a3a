// The new enumerators keep their values and names, and the new fields their order and defaults.
#include "../8f897d2/enumerators.cpp"  // NOLINT(bugprone-suspicious-include)
#include "../8f897d2/structs.cpp"      // NOLINT(bugprone-suspicious-include)
#include "program.hpp"

namespace {

template <class Enum>
bool is_named(Enum value, int number, std::string_view name) {
  return static_cast<int>(value) == number && name_of(value) == name &&
         from_name<Enum>("option", name) == value;
}

template <class T>
bool same(const std::span<const T>& a, const std::span<const T>& b) {
  return a.data() == b.data() && a.size() == b.size();
}

static_assert(size_of(Type::boolean) == 1 && size_of(Type::int8) == 1 &&
              size_of(Type::uint32) == 4 && size_of(Type::uint64) == 8 &&
              size_of(Type::complex64) == 8);

}  // namespace

/// As CHECK_STRUCT, for appended fields. `earlier` has, in brackets, a value for each older field.
#define CHECK_APPENDED(Struct, earlier, ...)                                      \
  {                                                                               \
    const Struct by_default{};                                                    \
    const Struct by_position{RESCAN earlier, FOR_EACH(BY_POSITION, __VA_ARGS__)}; \
    const Struct by_name{FOR_EACH(BY_NAME, __VA_ARGS__)};                         \
    FOR_EACH(COMPARE, __VA_ARGS__)                                                \
  }

void check_added_enumerators() {
  EXPECT(is_named(Type::boolean, 9, "bool") && is_named(Type::int8, 10, "int8"));
  EXPECT(is_named(Type::uint32, 11, "uint32") && is_named(Type::uint64, 12, "uint64"));
  EXPECT(is_named(Type::complex64, 13, "complex64") && is_named(Match::pillow13, 4, "pillow13"));
  EXPECT(is_named(Format::hsv, 12, "hsv") && is_named(Format::lab, 13, "lab"));
  EXPECT(is_named(Format::nv21, 14, "nv21") && is_named(Format::uyvy, 15, "uyvy"));
  EXPECT(is_named(Format::i444, 16, "i444") && is_named(Format::p010, 17, "p010"));
  EXPECT(are_named({Siting::center, Siting::left}, "center left"));
  EXPECT(are_named({Demosaic::bilinear, Demosaic::malvar}, "bilinear malvar"));
  EXPECT(are_named({BitPacking::mipi, BitPacking::genicam}, "mipi genicam"));
  EXPECT(are_named({Anchor::center, Anchor::top_left}, "center top_left"));
  EXPECT(are_named({Palette::colors, Palette::indices}, "colors indices"));
  EXPECT(are_named({Damaged::refuse, Damaged::recover}, "refuse recover"));
  EXPECT(are_named({Subsampling::yuv444, Subsampling::yuv422, Subsampling::yuv420},
                   "4:4:4 4:2:2 4:2:0"));
  using enum StepKind;
  EXPECT(are_named({brightness, contrast, saturation, sharpness, hue, gamma, posterize, solarize,
                    invert, autocontrast, equalize, gray, affine, pillow_blur},
                   "brightness contrast saturation sharpness hue gamma posterize solarize invert "
                   "autocontrast equalize gray affine pillow_blur"));
}

void check_added_structs() {
  using Six = std::array<double, 6>;
  using Two = std::array<int, 2>;
  using std::nullopt;
  const std::uint8_t bytes[] = {1};
  const ImageView views[] = {ImageView::interleaved(bytes, Type::uint8, {1, 1})};

  CHECK_STRUCT(Step, (kind, StepKind::brightness, StepKind::hue), (amount, 0, 0.5),
               (coefficients, (Six{1, 0, 0, 0, 1, 0}), Six{2}),
               (filter, Filter::nearest, Filter::cubic), (fill, 0, 7));
  CHECK_STRUCT(BilateralOptions, (guides, {}, views), (invalid, nullopt, 0.5));
  CHECK_STRUCT(CannyOptions, (size, 3, 5), (l2, false, true));
  CHECK_STRUCT(HistogramOptions, (range, nullopt, (Domain{2, 3})), (masks, {}, views));
  CHECK_STRUCT(ClaheOptions, (clip, 2, 0.5), (tiles, 8, Window(3, 5)));
  CHECK_STRUCT(ThresholdOptions, (invert, false, true));
  CHECK_STRUCT(LabelOptions, (connectivity, 8, 4));
  CHECK_STRUCT(Region, (area, 0, 2), (box, {}, (Rect{1, 2, 3, 4})), (centroid_x, 0, 0.5),
               (centroid_y, 0, 1.5));
  CHECK_STRUCT(DepthOptions, (scale, 1, 0.5));
  CHECK_STRUCT(MisalignmentOptions, (num_disparities, 128, 2));
  CHECK_STRUCT(Misalignment, (rows, 0, 0.5), (swapped, false, true));
  CHECK_STRUCT(DecodeCounts, (on_gpu, 0, 1), (on_cpu, 0, 2));
  CHECK_STRUCT(MetadataOptions, (page, 0, 2), (palette, Palette::colors, Palette::indices));
  CHECK_STRUCT(ReadCameraOptions, (model, nullopt, CameraModel::fisheye),
               (size, nullopt, (Two{3, 4})), (camera, 0, 1));

  CHECK_APPENDED(ResizeOptions, ({}, {}, {}, {}, {}, {}, 0, {}, {}, {}), (invalid, nullopt, 0.5));
  CHECK_APPENDED(WarpOptions, ({}, {}, {}, 0, {}, {}, {}, {}), (invalid, nullopt, 0.5));
  CHECK_APPENDED(GaussianOptions, ({}, {}, 0, {}), (invalid, nullopt, 0.5));
  CHECK_APPENDED(BoxOptions, ({}, 0, {}), (invalid, nullopt, 0.5));
  CHECK_APPENDED(RankOptions, ({}, 0), (footprint, {}, bytes), (invalid, nullopt, 0.5));
  CHECK_APPENDED(ConvertOptions, ({}, {}, {}, {}, {}, {}), (bits, nullopt, 12),
                 (packing, nullopt, BitPacking::genicam),
                 (demosaic, Demosaic::bilinear, Demosaic::malvar),
                 (siting, Siting::center, Siting::left));
  CHECK_APPENDED(PreprocessOptions, ({}, {}, {}, {}, {}, {}, 0, {}, {}, {}, {}, {}, {}, {}, {}),
                 (sizes, {}, std::vector<Shape>(1)), (anchor, Anchor::center, Anchor::top_left),
                 (enlarge, true, false), (boxes, {}, std::vector<std::vector<Box>>(2)),
                 (fill_with_mean, false, true), (keep_channels, false, false));
  EXPECT(PreprocessOptions{.keep_channels = true}.keep_channels);
  CHECK_APPENDED(RigOptions, ({}, {}), (alpha, nullopt, 0.5));
  CHECK_APPENDED(MatchOptions, (1, 0, {}, {}, {}, {}, 0, 0, 0, {}, 0, 0, {}), (masks, {}, views),
                 (white, nullopt, 0.5), (row_offset, 0.0, nullopt));
  CHECK_APPENDED(CalibrationOptions, (true), (model, nullopt, CameraModel::fisheye),
                 (size, nullopt, (Two{3, 4})), (cameras, (Two{0, 1}), (Two{5, 6})),
                 (alpha, nullopt, 0.5));
  CHECK_APPENDED(Metadata, ({}, {}, {}, 1, {}, {}), (pages, 1, 2),
                 (resolution, nullopt, (Resolution{3, 4})), (xmp, {}, {std::byte{5}}),
                 (extra_bands, 0, 6), (no_data, nullopt, 0.5),
                 (palette, {}, std::vector<PaletteColor>(1)));
  CHECK_APPENDED(ReadOptions, ({}, {}, 1, {}), (target, nullopt, Format::bgr),
                 (type, nullopt, Type::uint16), (page, 0, 2),
                 (palette, Palette::colors, Palette::indices),
                 (damaged, Damaged::refuse, Damaged::recover));
  CHECK_APPENDED(WriteOptions, (1, {}, {}), (subsampling, nullopt, Subsampling::yuv422));
}
