#pragma once

namespace subtexel::detail {

/// A number that changes in the child of every fork(). Whoever owns threads
/// or a CUDA context compares it with the number at their creation: neither survives a fork.
unsigned process_generation();

/// Whether this process was forked from one that had loaded the library.
inline bool is_forked_child() { return process_generation() > 1; }

}  // namespace subtexel::detail
