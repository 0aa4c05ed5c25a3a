// Connected components on the CPU. Each band of rows numbers and joins its runs in a private range
// of nodes, so it needs no atomics. One thread for each image then joins the bands at their
// boundaries, and resolves every node to its root in one pass in raster order.
#include "engines/regions/cpu/links.hpp"
#include "engines/regions/kernels.hpp"
#include "runtime/scratch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engines/regions/cpu/components.cpp"
#include <hwy/foreach_target.h>

#include "base/simd/bits-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace subtexel::detail::HWY_NAMESPACE {
namespace {

using namespace regions;

std::int64_t work_for_image(const PixelBits& bits) {
  return std::int64_t{2} * bits.width * bits.height;
}

template <class Task>
void for_each_row(ContextState& state, const PixelBits& bits, const Task& task) {
  state.for_each_row(bits.items, bits.height, work_for_image(bits),
                     [&](std::int64_t item, int y) { task(static_cast<int>(item), y); });
}

class Components {
 public:
  Components(ContextState& state, const PixelBits& bits, bool links_diagonals)
      : bits_(bits),
        links_diagonals_(links_diagonals),
        words_(static_cast<std::size_t>(bits.index_of(bits.items, 0))),
        parent_memory_(state, nodes() * sizeof(Node)),
        first_memory_(state, words_ * sizeof(Node)),
        parents_(reinterpret_cast<Node*>(parent_memory_.data())),
        firsts_(reinterpret_cast<Node*>(first_memory_.data())),
        rows_(static_cast<std::size_t>(bits.items) * static_cast<std::size_t>(bits.height)) {
    parents_[kSeeded] = kSeeded;
    state.for_each_band(bits.items, bits.height, 1, std::int64_t{4} * bits.width * bits.height,
                        [&](const Band& band, Arena&) { join_band(band); });
  }

  /// An upper bound, with a node for each pixel. Pages that are never touched cost nothing.
  [[nodiscard]] std::size_t nodes() const { return (words_ + 2) * kWordPixels; }
  [[nodiscard]] Node* parents() const { return parents_; }

  /// Joins an item's bands, and then calls visit(node) for each of its nodes in order.
  template <class Visit>
  HWY_INLINE void finish(int item, const Visit& visit) const {
    const Row* rows = rows_.data() + item * bits_.height;
    for (int y = 1; y < bits_.height; ++y) {
      if (rows[y].starts_band) join_row(item, y);
    }
    for (int y = 0; y < bits_.height; ++y) {
      allow_interrupt();
      for (Node node = firsts_[bits_.index_of(item, y)]; node < rows[y].end; ++node) visit(node);
    }
  }

  /// Calls visit(column, word) for each NumberedWord of a row, where `column` counts words. The
  /// visitor may change the members of the word that it is given.
  template <class Visit>
  HWY_INLINE void for_each_word(int item, int y, const Visit& visit) const {
    const int first = bits_.index_of(item, y);
    NumberedWord word;
    for (int column = 0, count = bits_.row_words(); column < count; ++column) {
      word = numbered(first + column, word);
      visit(column, word);
    }
  }

 private:
  struct Row {
    Node end;  ///< one past the row's last node
    bool starts_band;
  };

  // Unlike on the GPU, runs continue across words. Nodes are consecutive along a row, so a member
  // just before a word has the node first - 1.
  [[nodiscard]] HWY_INLINE NumberedWord numbered(int index, const NumberedWord& left) const {
    const PixelWord& word = bits_.words[index];
    const std::uint32_t continues = left.members >> 31;
    return {word.members, run_starts(word, continues), firsts_[index], continues,
            firsts_[index] - 1};
  }

  void join_band(const Band& band) {
    const auto item = static_cast<int>(band.item);
    Node next = static_cast<Node>(bits_.index_of(item, band.begin) + 1) * kWordPixels;
    for (int y = band.begin; y < band.end; ++y) {
      allow_interrupt();
      next = number_row(item, y, next);
      rows_[static_cast<std::size_t>(item * bits_.height + y)] = {next, y == band.begin};
      if (y > band.begin) join_row(item, y);
    }
  }

  [[nodiscard]] HWY_FLATTEN Node number_row(int item, int y, Node next) const {
    const int first = bits_.index_of(item, y);
    const int end = first + bits_.row_words();
    std::uint32_t continues = 0;
    std::uint32_t any_seeds = 0;
    for (int index = first; index < end; ++index) {
      const PixelWord& word = bits_.words[index];
      firsts_[index] = next;
      next += static_cast<Node>(count_bits(run_starts(word, continues)));
      continues = word.members >> 31;
      any_seeds |= word.seeds;
    }
    Node* parents = parents_;
    for (Node node = firsts_[first]; node < next; ++node) parents[node] = node;
    if (any_seeds == 0) return next;
    for_each_word(item, y, [&](int column, const NumberedWord& word) {
      for (std::uint32_t rest = bits_.words[first + column].seeds; rest != 0; rest &= rest - 1)
        parents[word.node_at(lowest_bit(rest))] = kSeeded;
    });
    return next;
  }

  HWY_NOINLINE HWY_FLATTEN void join_row(int item, int y) const {
    const PlainForest forest{parents_};
    const int first = bits_.index_of(item, y);
    const int count = bits_.row_words();
    NumberedWord above;
    for_each_word(item, y, [&](int column, const NumberedWord& own) {
      above = numbered(first + column - count, above);
      join_upwards(forest, own, above, bits_.words[first + column].cuts_above, links_diagonals_);
    });
  }

  PixelBits bits_;
  bool links_diagonals_;
  std::size_t words_;
  Scratch parent_memory_;
  Scratch first_memory_;
  Node* parents_;
  Node* firsts_;  // NumberedWord::first of each word
  std::vector<Row> rows_;
};

/// The runs under a vector of pixels have consecutive nodes, so one load fetches all their labels.
/// Each lane then picks its own by counting the run starts up to its pixel.
HWY_NOINLINE HWY_FLATTEN void write_labels(const Components& components, const LabelJob& job,
                                           int item, int y) {
  const hn::ScalableTag<std::uint32_t> d;
  const auto own_bit = hn::Shl(hn::Set(d, 1), hn::Iota(d, 0));
  const auto later_bits = own_bit + own_bit - hn::Set(d, 2);  // from bit 1 to the lane's own
  const Node* labels = components.parents();
  auto* target = row_of<std::uint32_t>(job.target, item, y);
  const int width = job.bits.width;
  components.for_each_word(item, y, [&](int column, const NumberedWord& word) HWY_ATTR {
    std::uint32_t* first = target + column * kWordPixels;
    const int count = std::min(kWordPixels, width - column * kWordPixels);
    int x = 0;
    for (; x + kLanes <= count; x += kLanes) {
      const auto runs = hn::PopulationCount(hn::And(hn::Set(d, word.starts >> x), later_bits));
      const auto picked = hn::TableLookupLanes(hn::LoadU(d, labels + word.node_at(1U << x)),
                                               hn::IndicesFromVec(d, runs));
      hn::StoreU(hn::IfThenElseZero(hn::TestBit(hn::Set(d, word.members >> x), own_bit), picked), d,
                 first + x);
    }
    for (; x < count; ++x)
      first[x] = (word.members >> x & 1) != 0 ? labels[word.node_at(1U << x)] : 0;
  });
}

template <class T>
HWY_NOINLINE void flag_members(const T* HWY_RESTRICT row, T magnitude, int width,
                               std::uint8_t* HWY_RESTRICT flags) {
  for (int x = 0; x < width; ++x) flags[x] = (row[x] & magnitude) != 0 ? 1 : 0;
}

void find_members(ContextState& state, const MembersJob& job) {
  const PixelBits& bits = job.bits;
  const auto find_in_band = [&](const Band& band, Arena& arena) {
    const auto item = static_cast<int>(band.item);
    auto* flags = arena.take<std::uint8_t>(bits.width + kWordPixels);
    for (int y = band.begin; y < band.end; ++y) {
      allow_interrupt();
      with_bits(job.mask.images.element_size, [&]<class T>(T) {
        flag_members(row_of<T>(job.mask.images, item, y), static_cast<T>(job.mask.magnitude_bits),
                     bits.width, flags);
      });
      pack_row(flags, bits.width, bits.words + bits.index_of(item, y));
    }
  };
  state.for_each_band(bits.items, bits.height, 1, work_for_image(bits), find_in_band);
}

void label(ContextState& state, const LabelJob& job) {
  const Components components(state, job.bits, job.links_diagonals);
  Node* parents = components.parents();
  // Replaces each parent with a label, in raster order. A root takes the next label. Any other node
  // copies its parent's, which comes earlier and so is already replaced.
  state.pool().for_each(static_cast<std::size_t>(job.bits.items), [&](std::size_t item) HWY_ATTR {
    Node last = 0;
    components.finish(static_cast<int>(item), [&](Node node) {
      const Node parent = parents[node];
      parents[node] = last + 1;
      parents[node] = parents[parent];
      last += parent == node ? 1 : 0;
    });
  });
  for_each_row(state, job.bits, [&](int item, int y) { write_labels(components, job, item, y); });
}

HWY_NOINLINE HWY_FLATTEN void find_roots(const Components& components, const PixelBits& bits,
                                         int item, std::uint32_t* sizes) {
  Node* parents = components.parents();
  components.finish(item, [&](Node node) {
    parents[node] = parents[parents[node]];
    if (sizes != nullptr) sizes[node] = 0;
  });
  for (int y = 0; sizes != nullptr && y < bits.height; ++y) {
    components.for_each_word(item, y, [&](int /*column*/, const NumberedWord& word) {
      word.for_each_run([&](Node node, std::uint32_t pixels) {
        if (parents[node] != kSeeded) sizes[parents[node]] += unsigned(count_bits(pixels));
      });
    });
  }
}

HWY_NOINLINE HWY_FLATTEN void sieve_row(const Components& components, const SieveJob& job, int item,
                                        int y, const std::uint32_t* sizes) {
  const Node* roots = components.parents();
  PixelWord* words = job.bits.words + job.bits.index_of(item, y);
  components.for_each_word(item, y, [&](int column, const NumberedWord& word) {
    std::uint32_t kept = 0;
    word.for_each_run([&](Node node, std::uint32_t pixels) {
      const Node root = roots[node];
      kept |= root == kSeeded || (sizes != nullptr && sizes[root] > job.most_dropped) ? pixels : 0;
    });
    words[column].members = kept;
  });
}

void sieve(ContextState& state, const SieveJob& job) {
  const Components components(state, job.bits, job.links_diagonals);
  std::optional<Scratch> memory;
  if (job.most_dropped != SieveJob::kAnySize) memory.emplace(state, 4 * components.nodes());
  auto* sizes = memory ? reinterpret_cast<std::uint32_t*>(memory->data()) : nullptr;
  state.pool().for_each(static_cast<std::size_t>(job.bits.items), [&](std::size_t item) {
    find_roots(components, job.bits, static_cast<int>(item), sizes);
  });
  for_each_row(state, job.bits,
               [&](int item, int y) { sieve_row(components, job, item, y, sizes); });
}

HWY_NOINLINE void paint_row(const PixelWord* words, int width, std::uint8_t* target) {
  int x = 0;
  for (; x + kWordPixels <= width; x += kWordPixels) spread_bits((words++)->members, target + x);
  for (; x < width; ++x) target[x] = (words->members >> (x & 31) & 1) != 0 ? 255 : 0;
}

void paint(ContextState& state, const PaintJob& job) {
  for_each_row(state, job.bits, [&](int item, int y) {
    paint_row(job.bits.words + job.bits.index_of(item, y), job.bits.width,
              row_of<std::uint8_t>(job.target, item, y));
  });
}

}  // namespace
}  // namespace subtexel::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace subtexel::detail {

HWY_EXPORT(find_members);
void find_members_on_cpu(ContextState& state, const MembersJob& job) {
  HWY_DYNAMIC_DISPATCH(find_members)(state, job);
}

HWY_EXPORT(label);
void label_on_cpu(ContextState& state, const LabelJob& job) {
  HWY_DYNAMIC_DISPATCH(label)(state, job);
}

HWY_EXPORT(sieve);
void sieve_on_cpu(ContextState& state, const SieveJob& job) {
  HWY_DYNAMIC_DISPATCH(sieve)(state, job);
}

HWY_EXPORT(paint);
void paint_on_cpu(ContextState& state, const PaintJob& job) {
  HWY_DYNAMIC_DISPATCH(paint)(state, job);
}

}  // namespace subtexel::detail
#endif
