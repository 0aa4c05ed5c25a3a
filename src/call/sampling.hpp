// The options that sample(), lookup() and the warps share, checked and resolved.
#pragma once

#include <string_view>

#include "engines/gather/job.hpp"
#include "subtexel/warp.hpp"

namespace subtexel::detail {

WarpOptions as_warp_options(const SampleOptions& options);

/// Throws Error for options that suit no image.
void check_sampling(std::string_view operation, const WarpOptions& options);

/// `images` are the channels from `first_channel` on of those that `options.fill` is for.
SampleSource source_for(const Batch& images, int first_channel, const WarpOptions& options);

}  // namespace subtexel::detail
