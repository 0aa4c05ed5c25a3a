// What lies at the two ends of a resize: where its pixels come from, and what becomes of them.
#pragma once

#include "base/coded.hpp"
#include "engines/separable/recipe.hpp"

namespace subtexel::detail {

/// A float32 division by a known number, as three multiplications. With the correctly rounded
/// reciprocal, one correction gives the correctly rounded quotient of any finite dividend.
struct KnownDivisor {
  float value = 1;
  float reciprocal = 1;

  static SUBTEXEL_SHARED constexpr KnownDivisor of(float value) { return {value, 1 / value}; }

  [[nodiscard]] SUBTEXEL_SHARED float divide(float dividend) const {
    const float near = dividend * reciprocal;
    return fmaf(fmaf(-near, value, dividend), reciprocal, near);
  }
};

/// Of one channel.
struct Normalisation {
  float mean = 0;
  KnownDivisor deviation;

  template <class T>
  [[nodiscard]] SUBTEXEL_SHARED float of(T element) const {
    if constexpr (std::is_integral_v<T>) {
      constexpr KnownDivisor kWhite{kFullScale<T>, 1 / kFullScale<T>};
      return deviation.divide(kWhite.divide(to_float(element)) - mean);
    } else {
      return (to_float(element) - mean) / deviation.value;
    }
  }
};

/// The upper half of a float32, rounded to even.
SUBTEXEL_SHARED std::uint16_t round_to_bfloat16(float value) {
  const std::uint32_t bits = bits_of(value);
  return value != value ? 0x7FC0
                        : static_cast<std::uint16_t>((bits + 0x7FFF + (bits >> 16 & 1)) >> 16);
}

/// Calls visit(finish), where finish(element) turns a resized T into an element of `type`.
template <class T, class Visit>
SUBTEXEL_SHARED void with_finish(Type type, const Normalisation& normalisation,
                                 const Visit& visit) {
  switch (type) {
    case Type::uint8: return visit([](T x) { return change_depth<std::uint8_t>(x); });
    case Type::uint16: return visit([](T x) { return change_depth<std::uint16_t>(x); });
    case Type::float16: return visit([&](T x) { return round_to_half(normalisation.of(x)); });
    case Type::bfloat16: return visit([&](T x) { return round_to_bfloat16(normalisation.of(x)); });
    default: return visit([&](T x) { return normalisation.of(x); });
  }
}

/// The same for all images of a call.
struct Ends {
  Decoding decoding;
  Normalisation channels[4];
  Colour padding = {};  ///< as elements of the target

  /// For a resize that changes nothing but the size.
  static Ends plain(int count) {
    Ends ends;
    ends.decoding.decoded_channels = ends.decoding.channels = count;
    return ends;
  }

  /// Whether each of the target's channels is one of the source's, so that it makes no difference
  /// whether they are picked before the resize or after it.
  [[nodiscard]] bool only_picks(const CodedBatch& source) const {
    const int from = source.main.channels;
    const int to = decoding.channels;
    return source.coding == Coding::pixels && (from == to || to == 3);
  }

  /// Then, the source's channel for one of the target's, and the reverse.
  [[nodiscard]] SUBTEXEL_SHARED int partner_of(int channel) const {
    return decoding.conversion.swap && channel % 2 == 0 ? channel ^ 2 : channel;
  }
};

SUBTEXEL_SHARED Batch transposed(Batch batch) {
  const Batch original = batch;
  batch.width = original.height;
  batch.height = original.width;
  batch.row_stride = original.pixel_stride;
  batch.pixel_stride = original.row_stride;
  return batch;
}

/// From one image, or evenly spaced ones, to their targets.
struct Route {
  CodedBatch source;
  Rect crop;
  Batch frame;
  Rect picture;  ///< in the frame; the rest is padding
  bool flipped = false;
  /// The recipe's x runs down the images, which makes the vertical pass come first.
  bool is_transposed = false;

  static Route between(const Batch& source, const Batch& target) {
    return {
        {source}, {0, 0, source.width, source.height}, target, {0, 0, target.width, target.height}};
  }

  /// What the recipe reads, if the source is of Coding::pixels.
  [[nodiscard]] SUBTEXEL_SHARED Batch input() const { return oriented(cropped(source.main, crop)); }

  /// What the recipe writes.
  [[nodiscard]] SUBTEXEL_SHARED Batch output() const {
    Batch part = cropped(frame, picture);
    if (flipped) {
      part.data += (part.width - 1) * part.pixel_stride;
      part.pixel_stride = -part.pixel_stride;
    }
    return oriented(part);
  }

  [[nodiscard]] SUBTEXEL_SHARED Batch oriented(const Batch& batch) const {
    return is_transposed ? transposed(batch) : batch;
  }

  [[nodiscard]] bool has_padding() const {
    return picture.right - picture.left < frame.width ||
           picture.bottom - picture.top < frame.height;
  }
};

struct RoutedRecipe {
  Recipe recipe;
  Route route;
};

}  // namespace subtexel::detail
