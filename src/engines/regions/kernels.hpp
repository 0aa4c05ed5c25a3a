#pragma once

#include "engines/regions/job.hpp"

namespace subtexel::detail {

void find_members_on_cpu(ContextState& state, const MembersJob& job);
void find_members_on_gpu(ContextState& state, const MembersJob& job);

void label_on_cpu(ContextState& state, const LabelJob& job);
void label_on_gpu(ContextState& state, const LabelJob& job);

void sieve_on_cpu(ContextState& state, const SieveJob& job);
void sieve_on_gpu(ContextState& state, const SieveJob& job);

void paint_on_cpu(ContextState& state, const PaintJob& job);
void paint_on_gpu(ContextState& state, const PaintJob& job);

void find_last_label_on_cpu(ContextState& state, const LastLabelJob& job);
void find_last_label_on_gpu(ContextState& state, const LastLabelJob& job);

void measure_on_cpu(ContextState& state, const MeasureJob& job);
void measure_on_gpu(ContextState& state, const MeasureJob& job);

}  // namespace subtexel::detail
