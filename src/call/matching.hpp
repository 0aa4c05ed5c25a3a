// What stereo::match() and Rig::match() share. The checks throw Error.
#pragma once

#include "call/checks.hpp"
#include "engines/stereo/job.hpp"

namespace subtexel::detail {

void check_odd_window(std::string_view operation, int window, int most);

/// Requires that both images have one shape and one pixel type, and are on the context's device.
void check_pair(std::string_view operation, const ContextState& state, const ImageView& left,
                const ImageView& right);

/// As check_pair(), and also requires at most 4 channels and fewer than about 2^31 pixels.
void check_matchable(std::string_view operation, const ContextState& state, const ImageView& left,
                     const ImageView& right);

/// The images of one call, with an entry for each pair.
struct Pairs {
  Views lefts;
  Views rights;
  Views disparities;
  Views confidences;  ///< empty if no confidence is wanted
};

void check_match(const ContextState& state, const Pairs& pairs,
                 const stereo::MatchOptions& options);

/// Matches `left` and `right`, which are the images of pair `index` or rectified copies of them. It
/// uses that pair's mask, and writes that pair's results.
void match_eyes(ContextState& state, matching::Eye left, const matching::Eye& right,
                const Pairs& pairs, std::size_t index, const stereo::MatchOptions& options);

}  // namespace subtexel::detail
