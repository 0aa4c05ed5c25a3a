#include "call/augmenting.hpp"

#include <map>

#include "base/colour.hpp"
#include "base/fail.hpp"
#include "call/resizing.hpp"
#include "engines/augment/job.hpp"
#include "engines/histogram/job.hpp"
#include "runtime/temporaries.hpp"

namespace subtexel::detail {
namespace {

using Steps = std::vector<Step>;

bool are_same(const Steps& first, const Steps& second) {
  return std::ranges::equal(first, second, [](const Step& a, const Step& b) {
    return a.kind == b.kind && a.amount == b.amount && a.coefficients == b.coefficients &&
           a.filter == b.filter && std::ranges::equal(a.fill.values(), b.fill.values());
  });
}

// Expands the steps into an entry for each pass; route() fills in the images later. Steps that only
// change colour are dropped for a grey image. If none remains, a posterize to 8 bits copies.
std::vector<StepEntry> entries_for(const Steps& steps, int channels) {
  static const Step copying{StepKind::posterize, 8};
  std::vector<StepEntry> entries;
  for (const Step& step : steps) {
    if (channels == 1 && kernel_for(step.kind) == StepKernel::colours) continue;
    const int passes = step.kind == StepKind::pillow_blur ? kBlurPasses : 1;
    for (int pass = 0; pass < passes; ++pass) entries.push_back({{}, {}, &step, pass});
  }
  if (entries.empty()) entries.push_back({{}, {}, &copying});
  return entries;
}

bool reads_neighbours(const StepEntry& entry) {
  return kernel_for(entry.step->kind) >= StepKernel::sharpen;
}

// Assigns each entry's source and target, working backwards so that the last one writes the run's
// target. A step that reads neighbours cannot work in place, so each of those switches between the
// target and `spare`.
void route(std::vector<StepEntry>& entries, const Run& run, Batch spare) {
  Batch written = run.target;
  for (auto entry = entries.rbegin(); entry != entries.rend(); ++entry) {
    entry->target = written;
    if (reads_neighbours(*entry)) std::swap(written, spare);
    entry->source = written;
  }
  entries.front().source = run.source;
}

void run_round(ContextState& state, StepKernel kernel, std::span<const StepEntry> entries) {
  AugmentJob job{kernel, entries};
  if (kernel != StepKernel::counted_levels) return run_job(state, job);
  std::vector<Counting> countings;
  countings.reserve(entries.size());
  for (const StepEntry& entry : entries)
    countings.push_back({entry.source, entry.step->kind == StepKind::contrast});
  const Scratch memory(state, static_cast<std::size_t>(job.images() * job.channels()) * kLevels *
                                  sizeof(std::uint32_t));
  auto* counts = reinterpret_cast<std::uint32_t*>(memory.data());
  run_job(state, HistogramJob{countings, counts});
  job.counts = counts;
  run_job(state, job);
}

// The runs have packed rows. Either there is a single run, or each run holds a single image.
void take_steps(ContextState& state, Runs runs, std::span<const Steps> steps) {
  std::vector<std::vector<StepEntry>> chains;
  chains.reserve(runs.size());
  Temporaries spares;
  for (const Run& run : runs) {
    const auto& chain = chains.emplace_back(
        entries_for(steps[steps.size() == 1 ? 0 : chains.size()], run.source.channels));
    const bool needs_spare = std::any_of(chain.begin() + 1, chain.end(), reads_neighbours);
    spares.add(needs_spare ? run.target : Batch{});
  }
  spares.allocate(state);
  // Entries share a job if they have the same round, kernel and channels. The map sorts by round.
  std::map<std::tuple<std::size_t, StepKernel, int>, std::vector<StepEntry>> jobs;
  for (std::size_t index = 0; index < runs.size(); ++index) {
    route(chains[index], runs[index], spares[index]);
    std::size_t round = 0;
    for (const StepEntry& entry : chains[index])
      jobs[{round++, kernel_for(entry.step->kind), entry.target.channels}].push_back(entry);
  }
  for (const auto& [key, entries] : jobs) run_round(state, std::get<StepKernel>(key), entries);
}

// Sources without packed rows are copied to packed temporaries first, and such targets are copied
// from packed temporaries afterwards.
void take_steps_in_any_layout(ContextState& state, std::vector<Run> runs,
                              std::span<const Steps> steps) {
  Temporaries packed;
  for (const auto& [source, target] : runs) {
    for (const Batch& side : {source, target}) {
      if (!side.packed_rows()) packed.add(side);
    }
  }
  packed.allocate(state);
  std::vector<Run> before;
  std::vector<Run> after;
  std::size_t used = 0;
  for (auto& [source, target] : runs) {
    if (!source.packed_rows()) source = before.emplace_back(Run{source, packed[used++]}).target;
    if (!target.packed_rows()) target = after.emplace_back(Run{packed[used++], target}).source;
  }
  const ResizeOptions copying{.filter = Filter::nearest};
  resize_runs(state, before, copying);
  take_steps(state, runs, steps);
  resize_runs(state, after, copying);
}

void check_steps(Views targets, std::span<const Steps> steps) {
  if (steps.size() != 1 && steps.size() != targets.size()) {
    reject("augment: steps has {} lists for {} images; give one, or one for each", steps.size(),
           targets.size());
  }
  for (std::size_t image = 0; image < targets.size(); ++image) {
    const Steps& own = steps[steps.size() == 1 ? 0 : image];
    for (std::size_t index = 0; index < own.size(); ++index) {
      try {
        check_step(own[index], targets[image].shape());
      } catch (const Error& error) {
        fail(error.code(), "augment: step {} of image {}: {}", index, image, error.what());
      }
    }
  }
}

}  // namespace

void augment_images(ContextState& state, Views sources, Views targets,
                    std::span<const Steps> steps) {
  check_steps(targets, steps);
  if (targets.empty()) return;
  if (std::ranges::all_of(steps, [&](const Steps& own) { return are_same(own, steps.front()); }))
    steps = steps.first(1);
  with_runs(state, sources, targets, [&](Runs runs) {
    if (runs.size() == 1 && steps.size() == 1)
      return take_steps_in_any_layout(state, {runs.front()}, steps);
    std::vector<Run> singles;
    singles.reserve(targets.size());
    for (const Run& run : runs) {
      for (int index = 0; index < run.source.images; ++index)
        singles.push_back(sliced_images(run, index));
    }
    take_steps_in_any_layout(state, std::move(singles), steps);
  });
}

}  // namespace subtexel::detail
