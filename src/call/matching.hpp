// What stereo::match() and Rig::match() share. The checks throw Error.
#pragma once

#include "call/checks.hpp"
#include "engines/stereo/job.hpp"

namespace subtexel::detail {

void check_odd_window(std::string_view operation, int window, int most);

/// The two have one shape and one pixel type, and are on the context's device.
void check_pair(std::string_view operation, const ContextState& state, const ImageView& left,
                const ImageView& right);

/// The same, and they are grey or RGB and not too large.
void check_matchable(std::string_view operation, const ContextState& state, const ImageView& left,
                     const ImageView& right);

/// The images of one call, with an entry for each pair.
struct Pairs {
  Views lefts;
  Views rights;
  Views disparities;
  Views confidences;  ///< or none
};

void check_match(const ContextState& state, const Pairs& pairs,
                 const stereo::MatchOptions& options);

/// Matches two eyes in place of the images of pair `index`, into its results.
void match_eyes(ContextState& state, matching::Eye left, const matching::Eye& right,
                const Pairs& pairs, std::size_t index, const stereo::MatchOptions& options);

}  // namespace subtexel::detail
