// Each enumerator keeps its value and its name, and each constant its value.
#include <initializer_list>
#include <sstream>

#include <subtexel/io.hpp>

#include "program.hpp"

using namespace subtexel;

namespace {

/// `values` count from 0, and `names` has their spellings with spaces between them.
template <class Enum>
bool are_named(std::initializer_list<Enum> values, const char* names) {
  std::istringstream words(names);
  int position = 0;
  for (const Enum value : values) {
    std::string name;
    words >> name;
    if (static_cast<int>(value) != position++ || name_of(value) != name ||
        from_name<Enum>("option", name) != value) {
      return false;
    }
  }
  return true;
}

static_assert(kMaxSide == 1 << 24 && kMaxWindowSide == 65535 && kMaxMedianSide == 2047);
static_assert(Lut::kMaxSize1d == 65536 && Lut::kMaxSize3d == 256);
static_assert(stereo::kMaxDisparities == 1024);
static_assert(size_of(Type::uint8) == 1 && size_of(Type::bfloat16) == 2 &&
              size_of(Type::int32) == 4 && size_of(Type::float64) == 8);
static_assert(int(ErrorCode::invalid_argument) == 0 && int(ErrorCode::unsupported_type) == 1 &&
              int(ErrorCode::file) == 2 && int(ErrorCode::device) == 3 &&
              int(ErrorCode::out_of_memory) == 4);

}  // namespace

void check_enumerators() {
  EXPECT(are_named({Type::uint8, Type::uint16, Type::float16, Type::float32, Type::int16,
                    Type::int32, Type::int64, Type::float64, Type::bfloat16},
                   "uint8 uint16 float16 float32 int16 int32 int64 float64 bfloat16"));
  EXPECT(are_named(
      {Format::gray, Format::rgb, Format::bgr, Format::rgba, Format::bgra, Format::nv12,
       Format::i420, Format::yuyv, Format::bayer_rggb, Format::bayer_bggr, Format::bayer_grbg,
       Format::bayer_gbrg},
      "gray rgb bgr rgba bgra nv12 i420 yuyv bayer_rggb bayer_bggr bayer_grbg bayer_gbrg"));
  EXPECT(are_named({YuvMatrix::bt601, YuvMatrix::bt709, YuvMatrix::bt2020}, "bt601 bt709 bt2020"));
  EXPECT(are_named({YuvRange::limited, YuvRange::full}, "limited full"));
  EXPECT(are_named({Chroma::nearest, Chroma::linear}, "nearest linear"));
  EXPECT(are_named({CropRounding::even, CropRounding::floor}, "even floor"));
  EXPECT(are_named({Filter::nearest, Filter::area, Filter::box, Filter::linear, Filter::hamming,
                    Filter::cubic, Filter::mitchell, Filter::lanczos},
                   "nearest area box linear hamming cubic mitchell lanczos"));
  EXPECT(
      are_named({Fit::stretch, Fit::contain, Fit::cover, Fit::pad}, "stretch contain cover pad"));
  EXPECT(are_named({Alpha::none, Alpha::straight}, "none straight"));
  EXPECT(are_named({Match::none, Match::pillow, Match::opencv, Match::torch},
                   "none pillow opencv torch"));
  EXPECT(are_named(
      {Border::constant, Border::replicate, Border::reflect, Border::reflect101, Border::wrap},
      "constant replicate reflect reflect101 wrap"));
  EXPECT(are_named({Precision::full, Precision::texture}, "full texture"));
  EXPECT(are_named({Fetch::automatic, Fetch::texture, Fetch::global}, "auto texture global"));
  EXPECT(are_named({Gradient::x, Gradient::y, Gradient::magnitude}, "x y magnitude"));
  EXPECT(are_named({LutFilter::tetrahedral, LutFilter::linear}, "tetrahedral linear"));
  EXPECT(are_named({Color::keep, Color::srgb}, "keep srgb"));
  EXPECT(are_named({CameraModel::pinhole, CameraModel::fisheye}, "pinhole fisheye"));
  using stereo::Cost, stereo::Method, stereo::Quality;
  EXPECT(are_named({Method::sgm, Method::bm}, "sgm bm"));
  EXPECT(are_named({Quality::fast, Quality::balanced, Quality::best}, "fast balanced best"));
  EXPECT(are_named({Cost::ad, Cost::sd, Cost::census}, "ad sd census"));
  EXPECT(fails_with(ErrorCode::invalid_argument, [] { from_name<Fit>("fit", "loose"); }));
  EXPECT(Error(ErrorCode::out_of_memory, "full").what() == std::string("full"));
}
