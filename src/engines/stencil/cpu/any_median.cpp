// Medians of any size on the CPU, by Huang's method: a histogram slides along each row of a padded
// tile. Its bins are the keys of order.hpp, or for float32 the keys' ranks within the tile.
#include <algorithm>

#include "engines/stencil/cpu/rows.hpp"
#include "engines/stencil/kernels.hpp"
#include "engines/stencil/order.hpp"

namespace subtexel::detail {
namespace {

/// A histogram that tracks the bin of one rank as values are added and removed. It also counts each
/// group of 32 bins, so that find() can skip a whole group at once.
class SlidingRank {
 public:
  SlidingRank(int bins, int rank, Arena& arena)
      : counts_(arena.take<int>(bins)), groups_(arena.take<int>(bins / kGroup + 1)), rank_(rank) {
    std::fill_n(counts_, bins, 0);
    std::fill_n(groups_, bins / kGroup + 1, 0);
  }

  void add(const int* bins, int count, int change) {
    const int current = bin_;
    int below = 0;
    for (const int bin : std::span(bins, static_cast<std::size_t>(count))) {
      counts_[bin] += change;
      groups_[bin >> kGroupBits] += change;
      below += bin < current ? 1 : 0;
    }
    below_ += below * change;
  }

  int find() {
    while (below_ > rank_) {
      const bool leaps = bin_ % kGroup == 0 && below_ - groups_[bin_ / kGroup - 1] > rank_;
      bin_ -= leaps ? kGroup : 1;
      below_ -= leaps ? groups_[bin_ / kGroup] : counts_[bin_];
    }
    while (below_ + counts_[bin_] <= rank_) {
      const bool leaps = bin_ % kGroup == 0 && below_ + groups_[bin_ / kGroup] <= rank_;
      below_ += leaps ? groups_[bin_ / kGroup] : counts_[bin_];
      bin_ += leaps ? kGroup : 1;
    }
    return bin_;
  }

 private:
  static constexpr int kGroupBits = 5;
  static constexpr int kGroup = 1 << kGroupBits;

  int* counts_;
  int* groups_;
  int rank_;
  int bin_ = 0;
  int below_ = 0;  // values in the bins before bin_
};

template <class T>
class MedianBand {
 public:
  MedianBand(const StencilJob& job, const Band& band, Arena& arena)
      : job_(job),
        rows_(job, band, arena),
        // Starting a row costs as much as sliding by the window's width.
        tile_width_(std::min(std::max(128, 4 * job.size.width), job.source.width)),
        tile_height_(std::min(std::max(32, job.size.height / 4), band.end - band.begin)),
        pitch_(tile_height_ + job.size.height - 1),
        most_((tile_width_ + job.size.width - 1) * pitch_),
        bins_(arena.take<int>(most_)),
        ranked_(arena.take<std::uint64_t>(kByRank ? most_ : 1)),
        window_(kByRank ? most_ : static_cast<int>(kLastKey<T>) + 1,
                static_cast<int>(job.area() / 2), arena) {}

  void run(const Band& band) {
    for (int top = band.begin; top < band.end; top += tile_height_) {
      for (int left = 0; left < job_.source.width; left += tile_width_) {
        const Rect tile{left, top, std::min(left + tile_width_, job_.source.width),
                        std::min(top + tile_height_, band.end)};
        for (int c = 0; c < job_.source.channels; ++c) {
          load(tile, c);
          for (int y = tile.top; y < tile.bottom; ++y) slide(tile, y, c);
        }
      }
    }
  }

 private:
  static constexpr bool kByRank = sizeof(T) == 4;

  // Fills bins_ with the bin of each pixel of the padded tile. It is column-major, since the window
  // adds and removes whole columns.
  void load(Rect tile, int channel) {
    std::size_t count = 0;
    for (int r = 0; r < tile.bottom - tile.top + job_.size.height - 1; ++r) {
      allow_interrupt();
      const T* row = rows_.source<T>(tile.top, r) + channel;
      for (int i = 0; i < tile.right - tile.left + job_.size.width - 1; ++i) {
        const int x = job_.column_at(tile.left, i);
        const Key<T> key = key_of(x < 0 ? job_.fill_of<T>(channel) : row[x * job_.source.channels]);
        if constexpr (kByRank) {
          ranked_[count++] = std::uint64_t{key} << 32 | static_cast<unsigned>(i * pitch_ + r);
        } else {
          bins_[i * pitch_ + r] = key;
        }
      }
    }
    std::sort(ranked_, ranked_ + count);
    for (std::size_t rank = 0; rank < count; ++rank)
      bins_[static_cast<std::uint32_t>(ranked_[rank])] = static_cast<int>(rank);
  }

  void slide(Rect tile, int y, int channel) {
    allow_interrupt();
    const auto add = [&](int x, int change) {
      window_.add(bins_ + (x - tile.left) * pitch_ + (y - tile.top), job_.size.height, change);
    };
    const int reach = job_.size.width - 1;
    T* row = rows_.target<T>(y) + channel;
    for (int tap = 0; tap < reach; ++tap) add(tile.left + tap, 1);
    for (int x = tile.left; x < tile.right; ++x) {
      add(x + reach, 1);
      const int bin = window_.find();
      row[x * job_.source.channels] =
          value_of<T>(static_cast<Key<T>>(kByRank ? ranked_[bin] >> 32 : unsigned(bin)));
      add(x, -1);
    }
    for (int tap = 0; tap < reach; ++tap) add(tile.right + tap, -1);
  }

  const StencilJob& job_;
  BandRows rows_;
  int tile_width_;
  int tile_height_;
  int pitch_;
  int most_;
  int* bins_;
  std::uint64_t* ranked_;  // sorted pairs: a key in the high half, its index in bins_ in the low
  SlidingRank window_;
};

}  // namespace

void any_median_on_cpu(ContextState& state, const StencilJob& job) {
  for_each_stencil_band(state, job, 8 * job.size.height, [&](const Band& band, Arena& arena) {
    with_element<TypeSet::filter>(job.source.type, [&](auto element) {
      MedianBand<decltype(element)>(job, band, arena).run(band);
    });
  });
}

}  // namespace subtexel::detail
