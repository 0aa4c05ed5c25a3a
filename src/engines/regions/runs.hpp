// Connected components by union-find over runs. A run is a stretch of linked members along a row,
// and has a node. Nodes are numbered in raster order, and a parent is never above its child, so a
// region's root is its first run. A run with a seed starts as a child of kSeeded.
//
// A `Forest` has parent(node), and lower(node, parent), which keeps the lesser of the old and the
// new parent and returns the old. If those are atomic, any number of threads may share it.
#pragma once

#include "base/bits.hpp"
#include "base/pixel_bits.hpp"

namespace subtexel::detail::regions {

using Node = std::uint32_t;

inline constexpr Node kSeeded = 0;

SUBTEXEL_SHARED std::uint32_t lowest_bit(std::uint32_t bits) { return bits & (0 - bits); }

/// `left_is_member` is 1 if a run may continue from the word before.
SUBTEXEL_SHARED std::uint32_t run_starts(const PixelWord& word, std::uint32_t left_is_member = 0) {
  return word.members & ~((word.members << 1 | left_is_member) & ~word.cuts_left);
}

/// A word's members, and their nodes. A pixel is given as a word with its one bit.
struct NumberedWord {
  [[nodiscard]] SUBTEXEL_SHARED Node node_at(std::uint32_t pixel) const {
    return first + static_cast<Node>(count_bits(starts & (2 * pixel - 1))) - 1;
  }

  /// Calls visit(node, pixels) for each run, or the part of it that is in this word.
  template <class Visit>
  SUBTEXEL_SHARED void for_each_run(const Visit& visit) const {
    Node node = first - (members & ~starts & 1);
    for (std::uint32_t rest = starts | (members & 1); rest != 0; ++node) {
      const std::uint32_t start = lowest_bit(rest);
      rest -= start;
      visit(node, members & (lowest_bit(rest) - start));
    }
  }

  std::uint32_t members = 0;
  std::uint32_t starts = 0;
  Node first = 0;                    ///< of the lowest start
  std::uint32_t left_is_member = 0;  ///< 1 if the pixel before the word is one
  Node left_node = 0;
};

/// Each step makes a node's grandparent its parent, which halves the path.
template <class Forest>
SUBTEXEL_SHARED Node root_of(const Forest& forest, Node node) {
  for (Node parent = forest.parent(node); parent != node; parent = forest.parent(node)) {
    const Node grandparent = forest.parent(parent);
    if (grandparent == parent) return parent;
    forest.lower(node, grandparent);
    node = grandparent;
  }
  return node;
}

/// Returns the root, as it was at that moment.
template <class Forest>
SUBTEXEL_SHARED Node join(const Forest& forest, Node a, Node b) {
  while (true) {
    a = root_of(forest, a);
    b = root_of(forest, b);
    if (a == b) return a;
    // Another thread may give the higher root a parent first; that one is then joined instead.
    const Node high = greater(a, b);
    a = lesser(a, b);
    b = forest.lower(high, a);
    if (b == high) return a;
  }
}

/// The pixels that are linked to the one straight above. A link that the one to its left implies is
/// left out.
SUBTEXEL_SHARED std::uint32_t straight_links(const NumberedWord& own, const NumberedWord& above,
                                             std::uint32_t cuts_above) {
  const std::uint32_t linked = own.members & above.members & ~cuts_above;
  return linked & (own.starts | above.starts | ~(linked << 1));
}

}  // namespace subtexel::detail::regions
