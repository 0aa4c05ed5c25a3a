// Connected components by union-find over runs. The input has a bit for each pixel, in PixelWords
// of 32 pixels: members are the foreground, and cuts separate neighbouring members. A run is a
// stretch of linked members along a row, and is one node of the forest.
//
// Nodes are numbered in raster order, and a parent's number is never greater than its child's, so a
// region's root is its first run. A run with a seed starts as a child of kSeeded instead, which
// becomes the root of all seeded regions.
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

/// The pixels at which a run starts. `left_is_member` is 1 to let a run continue from the word
/// before, whose last pixel is then a member.
SUBTEXEL_SHARED std::uint32_t run_starts(const PixelWord& word, std::uint32_t left_is_member = 0) {
  return word.members & ~((word.members << 1 | left_is_member) & ~word.cuts_left);
}

/// A word of members, with the nodes of its runs. A `pixel` argument is a mask with only that
/// pixel's bit set.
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
  Node first = 0;                    ///< the node of the first run that starts in this word
  std::uint32_t left_is_member = 0;  ///< 1 if the pixel before the word is one
  /// The node of that pixel's run.
  Node left_node = 0;
};

/// The find of union-find, with path halving: each step makes a node's grandparent its parent.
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

/// Unites the sets of `a` and `b` without locks. Returns their root, which another thread may give
/// a parent at any time.
template <class Forest>
SUBTEXEL_SHARED Node join(const Forest& forest, Node a, Node b) {
  while (true) {
    a = root_of(forest, a);
    b = root_of(forest, b);
    if (a == b) return a;
    // If another thread has given `high` a parent in the meantime, lower() returns that parent, and
    // the loop goes on to unite it with `a`.
    const Node high = greater(a, b);
    a = lesser(a, b);
    b = forest.lower(high, a);
    if (b == high) return a;
  }
}

/// The pixels that are linked to the pixel straight above. A link is left out if the one in the
/// column to its left joins the same two runs.
SUBTEXEL_SHARED std::uint32_t straight_links(const NumberedWord& own, const NumberedWord& above,
                                             std::uint32_t cuts_above) {
  const std::uint32_t linked = own.members & above.members & ~cuts_above;
  return linked & (own.starts | above.starts | ~(linked << 1));
}

}  // namespace subtexel::detail::regions
