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

/// For one thread, to which the nodes that it meets belong.
struct PlainForest {
  [[nodiscard]] SUBTEXEL_SHARED Node parent(Node node) const { return parents[node]; }
  SUBTEXEL_SHARED Node lower(Node node, Node parent) const {
    const Node old = parents[node];
    parents[node] = lesser(old, parent);
    return old;
  }

  Node* parents;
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

/// Joins the runs of a word to those straight above. A link that the one to its left implies is
/// left out.
template <class Forest>
SUBTEXEL_SHARED void join_straight_up(const Forest& forest, const NumberedWord& own,
                                      const NumberedWord& above, std::uint32_t cuts_above) {
  const std::uint32_t linked = own.members & above.members & ~cuts_above;
  for (std::uint32_t rest = linked & (own.starts | above.starts | ~(linked << 1)); rest != 0;
       rest &= rest - 1)
    join(forest, own.node_at(lowest_bit(rest)), above.node_at(lowest_bit(rest)));
}

/// The diagonal link, if any, between a word's first column and the one before it.
template <class Forest>
SUBTEXEL_SHARED void join_corners(const Forest& forest, const NumberedWord& own,
                                  const NumberedWord& above) {
  if (((own.members ^ above.members) & (own.left_is_member ^ above.left_is_member) &
       (own.members ^ own.left_is_member) & 1) == 0) {
    return;
  }
  const bool rises = own.left_is_member != 0;
  join(forest, rises ? own.left_node : own.node_at(1), rises ? above.node_at(1) : above.left_node);
}

/// With diagonal links, two rows hold one region for as long as either has a member in each column.
/// Its runs in each row have neighbouring nodes.
template <class Forest>
SUBTEXEL_SHARED void join_all_above(const Forest& forest, const NumberedWord& own,
                                    const NumberedWord& above) {
  for (std::uint32_t rest = own.members | above.members; rest != 0;) {
    const std::uint32_t span = rest & ~(rest + lowest_bit(rest));
    rest -= span;
    if ((own.members & span) == 0 || (above.members & span) == 0) continue;
    const std::uint32_t last = span & ~(span >> 1);
    Node node = above.node_at(lowest_bit(above.members & span));
    Node root = root_of(forest, node);
    for (const Node end = above.node_at(last); node != end;) {
      if (forest.parent(++node) != root) root = join(forest, root, node);
    }
    // These are mostly roots still, which then need no search.
    const Node end = own.node_at(last);
    for (node = own.node_at(lowest_bit(own.members & span)); node <= end; ++node) {
      const Node old = forest.lower(node, root);
      if (old != node && old != root) root = join(forest, root, old);
    }
  }
}

template <class Forest>
SUBTEXEL_SHARED void join_upwards(const Forest& forest, const NumberedWord& own,
                                  const NumberedWord& above, std::uint32_t cuts_above,
                                  bool links_diagonals) {
  if (!links_diagonals) return join_straight_up(forest, own, above, cuts_above);
  join_all_above(forest, own, above);
  join_corners(forest, own, above);
}

}  // namespace subtexel::detail::regions
