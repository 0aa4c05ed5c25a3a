#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <type_traits>

namespace subtexel {

/// The longest side of any image: 2^24, the last pixel edge that float32 holds exactly.
inline constexpr int kMaxSide = 1 << 24;

/// The type of one channel of a pixel. The first four are the "pixel types", which operations take
/// unless they say otherwise. Resizing, sampling, the filters and convert() take int16 too. copy()
/// and Filter::nearest, which only move elements, take every type.
enum class Type {
  uint8,
  uint16,
  float16,
  float32,
  int16,
  int32,
  int64,
  float64,
  bfloat16,
  boolean,  ///< a byte of 0 or 1
  int8,
  uint32,
  uint64,
  complex64,
};

/// Bytes in one element.
constexpr int size_of(Type type) {
  switch (type) {
    case Type::uint8:
    case Type::int8:
    case Type::boolean: return 1;
    case Type::uint16:
    case Type::float16:
    case Type::int16:
    case Type::bfloat16: return 2;
    case Type::float32:
    case Type::uint32:
    case Type::int32: return 4;
    case Type::int64:
    case Type::uint64:
    case Type::complex64:
    case Type::float64: return 8;
  }
  return 2;
}

/// Where pixels live: the host, or one CUDA GPU.
class Device {
 public:
  static constexpr Device cpu() { return {false, 0}; }
  static constexpr Device cuda(int index = 0) { return {true, index}; }

  [[nodiscard]] constexpr bool is_cuda() const { return is_cuda_; }
  [[nodiscard]] constexpr int index() const { return index_; }
  constexpr bool operator==(const Device&) const = default;

 private:
  constexpr Device(bool is_cuda, int index) : is_cuda_(is_cuda), index_(index) {}

  bool is_cuda_;
  int index_;
};

struct Shape {
  int width = 0;
  int height = 0;
  int channels = 1;

  bool operator==(const Shape&) const = default;
};

/// The bytes from one element to the next along each axis. They may have any sign, and are
/// multiples of the element's size.
struct Strides {
  std::int64_t row = 0;
  std::int64_t pixel = 0;
  std::int64_t channel = 0;

  bool operator==(const Strides&) const = default;
};

/// A rectangle on pixel edges. `right` and `bottom` are exclusive, so a whole image is {0, 0,
/// width, height}.
struct Rect {
  int left = 0;
  int top = 0;
  int right = 0;
  int bottom = 0;
};

/// Pixels that somebody else owns, on the host or on a GPU. Cheap to copy.
///
/// A view made from a pointer to const cannot be an output. The factories throw Error for a null
/// or misaligned pointer and for a side outside 1..kMaxSide.
class ImageView {
 public:
  /// Channels side by side. A `pitch` (bytes between rows) of 0 means packed rows.
  template <class T>
  static ImageView interleaved(T* data, Type type, Shape shape, std::int64_t pitch = 0) {
    return strided(data, type, shape, interleaved_strides(type, shape, pitch));
  }

  /// One plane for each channel. A `pitch` or `plane_stride` of 0 means packed.
  template <class T>
  static ImageView planar(T* data, Type type, Shape shape, std::int64_t pitch = 0,
                          std::int64_t plane_stride = 0) {
    return strided(data, type, shape, planar_strides(type, shape, pitch, plane_stride));
  }

  /// Any layout. `data` points at the first channel of the top left pixel.
  template <class T>
  static ImageView strided(T* data, Type type, Shape shape, Strides strides) {
    return {data, type, shape, strides, !std::is_const_v<T>};
  }

  /// Returns this view, declared to be on `device`. For a view without that declaration, a CUDA
  /// context asks the driver on each call where the pixels are.
  [[nodiscard]] ImageView on(Device device) const;
  /// Returns a view of `rect`. Throws Error if it is empty or leaves the image.
  [[nodiscard]] ImageView cropped(Rect rect) const;
  /// Returns a view of `count` channels, from `first` on. Throws Error if the image lacks any of
  /// them.
  [[nodiscard]] ImageView sliced_channels(int first, int count = 1) const;
  [[nodiscard]] ImageView flipped_horizontally() const;
  [[nodiscard]] ImageView flipped_vertically() const;

  /// Returns the first element of row `y`, as in `view.row<float>(y)[x]`. strides() says how far
  /// apart its pixels and channels are. On a GPU, it is a pointer for kernels. Throws Error if the
  /// row does not exist, if T is not this view's type, or if T is not const and the view is
  /// read-only. For float16, bfloat16 and complex64, any class of the right size will do.
  template <class T>
  [[nodiscard]] T* row(int y) const {
    return static_cast<T*>(checked_row(y, holds<std::remove_cv_t<T>>(), !std::is_const_v<T>));
  }

  [[nodiscard]] void* data() const { return data_; }
  [[nodiscard]] Type type() const { return type_; }
  [[nodiscard]] Shape shape() const { return shape_; }
  [[nodiscard]] int width() const { return shape_.width; }
  [[nodiscard]] int height() const { return shape_.height; }
  [[nodiscard]] int channels() const { return shape_.channels; }
  [[nodiscard]] Strides strides() const { return strides_; }
  [[nodiscard]] bool writable() const { return writable_; }
  /// Empty unless the view came from on() or from an Image.
  [[nodiscard]] std::optional<Device> device() const { return device_; }

 private:
  ImageView(const void* data, Type type, Shape shape, Strides strides, bool writable);
  static Strides interleaved_strides(Type type, Shape shape, std::int64_t pitch);
  static Strides planar_strides(Type type, Shape shape, std::int64_t pitch,
                                std::int64_t plane_stride);
  [[nodiscard]] void* checked_row(int y, bool is_own_type, bool writes) const;

  template <class T>
  [[nodiscard]] bool holds() const {
    if (sizeof(T) != static_cast<std::size_t>(size_of(type_))) return false;
    constexpr bool kIsBool = std::is_same_v<T, bool>;
    switch (type_) {
      case Type::uint8:
      case Type::uint16:
      case Type::uint32:
      case Type::uint64: return std::is_unsigned_v<T> && !kIsBool;
      case Type::int8:
      case Type::int16:
      case Type::int32:
      case Type::int64: return std::is_integral_v<T> && std::is_signed_v<T>;
      case Type::float32:
      case Type::float64: return std::is_floating_point_v<T>;
      case Type::boolean: return kIsBool;
      case Type::float16:
      case Type::bfloat16: return !std::is_integral_v<T>;
      case Type::complex64: return std::is_class_v<T>;
    }
    return false;
  }

  std::byte* data_;
  Type type_;
  Shape shape_;
  Strides strides_;
  bool writable_;
  std::optional<Device> device_;
};

}  // namespace subtexel
