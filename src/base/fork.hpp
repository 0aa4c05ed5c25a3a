#pragma once

namespace subtexel::detail {

/// A number that changes in the child of every fork(). Whoever owns threads
/// or a CUDA context compares it with the number at their creation: neither survives a fork.
unsigned process_generation();

}  // namespace subtexel::detail
