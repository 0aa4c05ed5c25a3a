// Sobel on the CPU, as loops over whole rows that the compiler vectorises. A ring holds the two
// horizontal sums of the last rows.
#include "engines/stencil/cpu/rows.hpp"
#include "engines/stencil/gradient.hpp"
#include "engines/stencil/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engines/stencil/cpu/sobel.cpp"
#include <hwy/foreach_target.h>

#include "base/simd/streaming-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace subtexel::detail::HWY_NAMESPACE {
namespace {

/// results[i] is Sobel's derivative or smoothing of rows[0][i] to rows[Size - 1][i].
template <bool Derive, class Sum, int Size>
HWY_NOINLINE void weigh(const Sum* const (&rows)[Size], int count, Sum* HWY_RESTRICT results) {
  const Sum* own[Size];
  std::copy_n(rows, Size, own);
  for (int i = 0; i < count; ++i) {
    Sum taps[Size];
    for (int tap = 0; tap < Size; ++tap) taps[tap] = own[tap][i];
    results[i] = Derive ? derived(taps) : smoothed(taps);
  }
}

/// Writes the magnitude of (x, y), or `x` itself if `y` is null.
template <class Sum, class Target>
HWY_NOINLINE void write_gradients(const Sum* x, const Sum* y, int count,
                                  Target* HWY_RESTRICT target) {
  if (y == nullptr) {
    for (int i = 0; i < count; ++i) target[i] = from_double<Target>(x[i]);
  } else if constexpr (sizeof(Sum) == 2 && std::is_same_v<Target, std::int16_t>) {
    for (int i = 0; i < count; ++i) {
      const int square = x[i] * x[i] + y[i] * y[i];
      target[i] = static_cast<Target>(nearest_root(square, std::sqrt(static_cast<float>(square))));
    }
  } else {
    for (int i = 0; i < count; ++i) target[i] = from_double<Target>(magnitude_of(x[i], y[i]));
  }
}

/// A 3x3 gradient from bytes to int16, the commonest case, in one pass that only memory limits. A
/// target row must be at least two cache lines long.
template <Gradient Output>
void write_bytes_gradient(const StencilJob& job, const Band& band, Arena& arena) {
  constexpr int kStep = kVectorBytes / 2;
  constexpr int kLine = kLineBytes / 2;
  const BandRows rows(job, band, arena);
  const int channels = job.source.channels;
  const int end = job.row_elements() - channels;
  const auto gradient = [](const auto& read) HWY_ATTR {
    const auto slope = [&](int i) HWY_ATTR {
      return Output == Gradient::x ? read(i, 2) - read(i, 0) : read(2, i) - read(0, i);
    };
    const auto middle = slope(1);
    return slope(0) + slope(2) + middle + middle;
  };

  const bool streams = is_worth_streaming(job.target);
  for (int y = band.begin; y < band.end; ++y) {
    allow_interrupt();
    const std::uint8_t* const lines[3] = {rows.source<std::uint8_t>(y, 0),
                                          rows.source<std::uint8_t>(y, 1),
                                          rows.source<std::uint8_t>(y, 2)};
    auto* target = rows.target<std::int16_t>(y);
    const auto vector_at = [&](int i) HWY_ATTR {
      return gradient([&](int row, int tap)
                          HWY_ATTR { return load_widened(lines[row] + i + (tap - 1) * channels); });
    };
    const auto store_part = [&](int begin, int stop) HWY_ATTR {
      const int first = std::min(begin, end - kLine);
      std::int16_t line[kLine];
      for (int i = 0; i < kLine; i += kStep) hn::StoreU(vector_at(first + i), DI16(), line + i);
      std::copy(line + (begin - first), line + (stop - first), target + begin);
    };
    // Elements first..stop - 1 fill whole cache lines. The partial lines at a row's ends get
    // ordinary stores, so they are prefetched two rows ahead.
    const int first = channels + units_before_line(target + channels, 2, kLine);
    const int stop = first + (end - first) / kLine * kLine;
    for (const int i : {0, end}) rows.prefetch_target(y + 2, 2 * i);
    store_part(channels, first);
    const auto store_lines = [&](auto past_cache) HWY_ATTR {
      for (int line = first; line < stop; line += kLine) {
        __builtin_prefetch(lines[2] + line + 1024);
        if (!past_cache) __builtin_prefetch(target + line + 1024);
        for (int i = 0; i < kLine; i += kStep) {
          const VI16 values = vector_at(line + i);
          past_cache ? hn::Stream(values, DI16(), target + line + i)
                     : hn::Store(values, DI16(), target + line + i);
        }
      }
    };
    streams ? store_lines(std::true_type()) : store_lines(std::false_type());
    store_part(stop, end);
    for (const int x : {0, job.source.width - 1}) {
      for (int c = 0; c < channels; ++c) {
        target[x * channels + c] = static_cast<std::int16_t>(gradient([&](int row, int tap) {
          const int column = job.column_at(x, tap);
          return column < 0 ? job.fill_of<std::uint8_t>(c) : lines[row][column * channels + c];
        }));
      }
    }
  }
  if (streams) hwy::FlushStream();
}

template <class T, int Size>
class SobelBand {
 public:
  SobelBand(const StencilJob& job, Gradient output, const Band& band, Arena& arena)
      : job_(job),
        output_(output),
        rows_(job, band, arena),
        count_(job.row_elements()),
        pitch_(rows_.padded_pitch()),
        padded_(arena.take<Sum>(pitch_)),
        slopes_(arena.take<Sum>(Size * pitch_)),
        levels_(arena.take<Sum>(Size * pitch_)),
        gradients_(arena.take<Sum>(2 * pitch_)) {}

  void run(const Band& band) const {
    for (int tap = 0; tap + 1 < Size; ++tap) take_row(band.begin, tap);
    for (int y = band.begin; y < band.end; ++y) {
      allow_interrupt();
      take_row(y, Size - 1);
      write_row(y);
    }
  }

 private:
  using Sum = HostGradientSum<T, Size>;

  [[nodiscard]] std::ptrdiff_t slot(int y, int tap) const { return (y + tap) % Size * pitch_; }

  void take_row(int y, int tap_y) const {
    const T* row = rows_.source<T>(y, tap_y);
    Sum* own = padded_ + rows_.before();
    for (int i = 0, count = count_; i < count; ++i) own[i] = widened<Sum>(row[i]);
    rows_.pad(padded_, [&](int c) { return widened<Sum>(job_.fill_of<T>(c)); });
    const Sum* taps[Size];
    for (int tap = 0; tap < Size; ++tap) taps[tap] = padded_ + tap * job_.source.channels;
    if (output_ != Gradient::y) weigh<true>(taps, count_, slopes_ + slot(y, tap_y));
    if (output_ != Gradient::x) weigh<false>(taps, count_, levels_ + slot(y, tap_y));
  }

  void write_row(int y) const {
    const bool both = output_ == Gradient::magnitude;
    const bool direct = !both && sizeof(Sum) == 2 && job_.target.type == Type::int16;
    Sum* first = direct ? rows_.target<Sum>(y) : gradients_;
    Sum* second = both ? gradients_ + pitch_ : nullptr;
    const Sum* slopes[Size];
    const Sum* levels[Size];
    for (int tap = 0; tap < Size; ++tap) {
      slopes[tap] = slopes_ + slot(y, tap);
      levels[tap] = levels_ + slot(y, tap);
    }
    if (output_ != Gradient::y) weigh<false>(slopes, count_, first);
    if (output_ != Gradient::x) weigh<true>(levels, count_, both ? second : first);
    if (direct) return;
    with_element<TypeSet::filter>(job_.target.type, [&](auto element) {
      write_gradients<Sum>(first, second, count_, rows_.target<decltype(element)>(y));
    });
  }

  const StencilJob& job_;
  Gradient output_;
  BandRows rows_;
  int count_;
  std::ptrdiff_t pitch_;
  Sum* padded_;
  Sum* slopes_;
  Sum* levels_;
  Sum* gradients_;
};

}  // namespace

void sobel_band(const StencilJob& job, Gradient output, const Band& band, Arena& arena) {
  if (job.source.type == Type::uint8 && job.target.type == Type::int16 && job.size.width == 3 &&
      job.source.width >= kLineBytes) {
    if (output == Gradient::x) return write_bytes_gradient<Gradient::x>(job, band, arena);
    if (output == Gradient::y) return write_bytes_gradient<Gradient::y>(job, band, arena);
  }
  with_element<TypeSet::filter>(job.source.type, [&](auto element) {
    with_small_side(job.size.width, [&](auto size) {
      SobelBand<decltype(element), decltype(size)::value>(job, output, band, arena).run(band);
    });
  });
}

}  // namespace subtexel::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace subtexel::detail {

HWY_EXPORT(sobel_band);

void sobel_on_cpu(ContextState& state, const StencilJob& job, Gradient output) {
  for_each_stencil_band(state, job, 1, [&](const Band& band, Arena& arena) {
    HWY_DYNAMIC_DISPATCH(sobel_band)(job, output, band, arena);
  });
}

}  // namespace subtexel::detail
#endif
