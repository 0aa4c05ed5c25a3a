// Joins a word's runs to those of the row above, on one thread.
#pragma once

#include "engines/regions/runs.hpp"

namespace subtexel::detail::regions {

/// A Forest without atomics. No other thread may use the nodes that it touches.
struct PlainForest {
  [[nodiscard]] Node parent(Node node) const { return parents[node]; }
  Node lower(Node node, Node parent) const {
    const Node old = parents[node];
    parents[node] = lesser(old, parent);
    return old;
  }

  Node* parents;
};

/// Makes the diagonal link between a word's first column and the column before it. One is needed
/// only where that 2x2 square has members on one diagonal alone.
inline void join_corners(const PlainForest& forest, const NumberedWord& own,
                         const NumberedWord& above) {
  if (((own.members ^ above.members) & (own.left_is_member ^ above.left_is_member) &
       (own.members ^ own.left_is_member) & 1) == 0) {
    return;
  }
  const bool rises = own.left_is_member != 0;
  join(forest, rises ? own.left_node : own.node_at(1), rises ? above.node_at(1) : above.left_node);
}

/// With 8-connectivity, all runs of two rows are connected along a span of columns in which either
/// row has a member. The span's runs have consecutive nodes in each row, so two loops join them.
inline void join_all_above(const PlainForest& forest, const NumberedWord& own,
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
    // This row's runs are usually still roots, so they are attached without a search.
    const Node end = own.node_at(last);
    for (node = own.node_at(lowest_bit(own.members & span)); node <= end; ++node) {
      const Node old = forest.lower(node, root);
      if (old != node && old != root) root = join(forest, root, old);
    }
  }
}

inline void join_upwards(const PlainForest& forest, const NumberedWord& own,
                         const NumberedWord& above, std::uint32_t cuts_above,
                         bool links_diagonals) {
  if (links_diagonals) {
    join_all_above(forest, own, above);
    return join_corners(forest, own, above);
  }
  for (std::uint32_t rest = straight_links(own, above, cuts_above); rest != 0; rest &= rest - 1)
    join(forest, own.node_at(lowest_bit(rest)), above.node_at(lowest_bit(rest)));
}

}  // namespace subtexel::detail::regions
