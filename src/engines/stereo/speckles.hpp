// Removes small regions, by a union-find that any number of threads share.
//
// Each device first labels the runs of linked pixels along the rows: a pixel's parent is its run's
// first node, which holds the run's length. A run that is no speckle by itself has the parent
// kLarge. Most do, which keeps the trees shallow. A parent is never above its child.
//
// `Atomics` has read(word), and min(word, value) and add(word, value), which return the old value.
#pragma once

#include "engines/stereo/job.hpp"

namespace subtexel::detail::matching {

inline constexpr std::uint32_t kLarge = 0;

SUBTEXEL_SHARED std::uint32_t node_of(const MatchJob& job, int u, int y) {
  return static_cast<std::uint32_t>(y * job.width + u + 1);
}

SUBTEXEL_SHARED bool are_linked(const MatchJob& job, Disparity a, Disparity b) {
  return (a != kUnknown) & (b != kUnknown) & (abs(a - b) <= job.speckle_range);
}

SUBTEXEL_SHARED bool starts_run(const MatchJob& job, int u, int y) {
  return u <= 0 || u >= job.width || !are_linked(job, job.checked(u - 1, y), job.checked(u, y));
}

/// For a pixel of the run `first`..`end` - 1.
SUBTEXEL_SHARED void write_label(const MatchJob& job, int u, int y, int first, int end) {
  const std::uint32_t node = node_of(job, u, y);
  job.parents[node] = end - first > job.speckle_size ? kLarge : node_of(job, first, y);
  job.sizes[node] = static_cast<std::uint32_t>(u == first ? end - first : 0);
}

template <class Atomics>
SUBTEXEL_SHARED std::uint32_t root_of(const MatchJob& job, std::uint32_t node) {
  while (node != kLarge) {
    const std::uint32_t parent = Atomics::read(job.parents + node);
    if (parent == node) break;
    node = parent;
  }
  return node;
}

template <class Atomics>
struct JoinRuns {
  static SUBTEXEL_SHARED Rect area(const MatchJob& job) { return {0, 1, job.width, job.height}; }

  static SUBTEXEL_SHARED void at(const MatchJob& job, int u, int y) {
    const auto links_up = [&](int column) {
      return are_linked(job, job.checked(column, y - 1), job.checked(column, y));
    };
    if (!links_up(u)) return;
    if (!starts_run(job, u, y) && !starts_run(job, u, y - 1) && links_up(u - 1)) return;
    // Another thread may give the higher root a parent first; that one is then joined instead.
    std::uint32_t a = node_of(job, u, y);
    std::uint32_t b = node_of(job, u, y - 1);
    while (a != b) {
      a = root_of<Atomics>(job, a);
      b = root_of<Atomics>(job, b);
      if (a == b) return;
      const std::uint32_t high = greater(a, b);
      a = lesser(a, b);
      b = Atomics::min(job.parents + high, a);
      if (b == high) return;
    }
  }
};

template <class Atomics>
struct CountRegions {
  static SUBTEXEL_SHARED Rect area(const MatchJob& job) { return job.image(); }

  static SUBTEXEL_SHARED void at(const MatchJob& job, int u, int y) {
    const std::uint32_t node = node_of(job, u, y);
    const std::uint32_t length = Atomics::read(job.sizes + node);
    if (length == 0) return;
    const std::uint32_t root = root_of<Atomics>(job, node);
    if (root == node) return;
    Atomics::min(job.parents + node, root);
    if (root != kLarge) Atomics::add(job.sizes + root, length);
  }
};

template <class Atomics>
struct DropSpeckles {
  static SUBTEXEL_SHARED Rect area(const MatchJob& job) { return job.image(); }

  static SUBTEXEL_SHARED void at(const MatchJob& job, int u, int y) {
    const std::uint32_t root = root_of<Atomics>(job, node_of(job, u, y));
    const bool stays = root == kLarge || job.sizes[root] > unsigned(job.speckle_size);
    job.despeckled(u, y) = stays ? job.checked(u, y) : kUnknown;
  }
};

}  // namespace subtexel::detail::matching
