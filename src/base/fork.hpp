#pragma once

namespace subtexel::detail {

/// A number that changes in the child of every fork(). Threads and CUDA contexts do not survive a
/// fork, so their owners compare this with its value at their creation.
unsigned process_generation();

/// Whether this process was forked from one that had loaded the library.
inline bool is_forked_child() { return process_generation() > 1; }

}  // namespace subtexel::detail
