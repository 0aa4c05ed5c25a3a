// The matcher's stages on each device. check() and check_and_link() include the work of smooth().
#pragma once

#include "engines/stereo/job.hpp"
#include "runtime/context_state.hpp"

namespace subtexel::detail::matching {

namespace on_cpu {
Volumes plan_volumes(ContextState& state, const MatchJob& job);
void find_scale(ContextState& state, const MatchJob& job);
void find_alignment(ContextState& state, const MatchJob& job);
void find_levels(ContextState& state, const MatchJob& job);
void find_features(ContextState& state, const MatchJob& job);
void choose_by_paths(ContextState& state, const MatchJob& job);
void choose_by_blocks(ContextState& state, const MatchJob& job);
void smooth(ContextState& state, const MatchJob& job);
void check(ContextState& state, const MatchJob& job);
void check_and_link(ContextState& state, const MatchJob& job);
void polish(ContextState& state, const MatchJob& job);
void fill_holes(ContextState& state, const MatchJob& job);
void fill_mismatches(ContextState& state, const MatchJob& job);
void take_guided_median(ContextState& state, const MatchJob& job);
void write_disparities(ContextState& state, const MatchJob& job);
void write_confidence(ContextState& state, const MatchJob& job);
}  // namespace on_cpu

namespace on_gpu {
Volumes plan_volumes(ContextState& state, const MatchJob& job);
void find_scale(ContextState& state, const MatchJob& job);
void find_alignment(ContextState& state, const MatchJob& job);
void find_levels(ContextState& state, const MatchJob& job);
void find_features(ContextState& state, const MatchJob& job);
void choose_by_paths(ContextState& state, const MatchJob& job);
void choose_by_blocks(ContextState& state, const MatchJob& job);
void smooth(ContextState& state, const MatchJob& job);
void check(ContextState& state, const MatchJob& job);
void check_and_link(ContextState& state, const MatchJob& job);
void polish(ContextState& state, const MatchJob& job);
void fill_holes(ContextState& state, const MatchJob& job);
void fill_mismatches(ContextState& state, const MatchJob& job);
void take_guided_median(ContextState& state, const MatchJob& job);
void write_disparities(ContextState& state, const MatchJob& job);
void write_confidence(ContextState& state, const MatchJob& job);
}  // namespace on_gpu

}  // namespace subtexel::detail::matching
