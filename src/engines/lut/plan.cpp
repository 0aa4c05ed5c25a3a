// Finds a job's tables, and chooses its kernel.
#include <fmt/format.h>

#include "engines/lut/lut_plan.hpp"
#include "subtexel/names.hpp"

namespace subtexel::detail {
namespace {

struct LutKey {
  static constexpr Residence kResidence = Residence::tables;

  bool operator==(const LutKey&) const = default;

  [[nodiscard]] std::string describe() const {
    return fmt::format("apply_lut: this Lut, for {},", name_of(type));
  }

  std::int64_t identity;
  Type type;
};

// What `table` does to one channel alone.
LevelView column_of(const LevelView& table, int channel) {
  if (channel >= table.channels) return {table.data, 0, 0, 0};
  return {table.data + channel * table.channel_stride, table.level_stride, 0, 1};
}

}  // namespace

void run_job(ContextState& state, const LevelsJob& job) {
  const auto& [source, target, view, view_on_gpu] = job;
  if (source.channels > 4 || (is_planar(source) && is_planar(target))) {
    for (int c = 0; c < source.channels; ++c) {
      run_job(state, LevelsJob{sliced_channels(source, c), sliced_channels(target, c),
                               column_of(view, c), view_on_gpu});
    }
    return;
  }
  if (view_on_gpu) return replace_levels_on_gpu(state.queue(), source, target, view);
  LevelTable table;
  for (int level = 0; level < kLevels; ++level) {
    table.words[level] = level_word(view, level, [](const std::uint8_t* entry) { return *entry; });
  }
  if (state.on_gpu()) return replace_levels_on_gpu(state.queue(), source, target, table);
  replace_levels_on_cpu(state, source, target, table);
}

void run_job(ContextState& state, const LutJob& job) {
  const Batch& source = job.source;
  const auto plan = state.plans().lease(LutKey{job.lut.identity, source.type}, [&] {
    return std::make_unique<LutPlan>(job.lut, source.type,
                                     state.on_gpu() ? &state.queue() : nullptr);
  });
  if (!plan->levels().empty()) {
    const LevelView levels{plan->levels().data(), 3, 1, colours_in(source.channels)};
    run_job(state, LevelsJob{source, job.target, levels});
  } else if (state.on_gpu()) {
    interpolate_on_gpu(state.queue(), source, job.target, plan->tables(), plan->packed(),
                       job.filter);
  } else {
    interpolate_on_cpu(state, source, job.target, plan->tables(), job.filter);
  }
}

}  // namespace subtexel::detail
