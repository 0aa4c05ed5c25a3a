// apply_lut: its checks, and the choice of kernel.
#include <algorithm>

#include "base/checks.hpp"
#include "base/fail.hpp"
#include "engines/lut/tables.hpp"
#include "engines/pointwise/job.hpp"

namespace subtexel {
namespace detail {
namespace {

constexpr std::string_view kOperation = "apply_lut";

void check_images(const ContextState& state, Views sources, Views targets) {
  check_outputs(kOperation, sources, targets);
  for (std::size_t index = 0; index < sources.size(); ++index) {
    const ImageView& source = sources[index];
    const ImageView& target = targets[index];
    if (source.shape() == target.shape() && source.type() == target.type()) continue;
    reject("apply_lut: the input is {} {} but the output is {} {}; make them equal",
           name_of(source.type()), describe(source.shape()), name_of(target.type()),
           describe(target.shape()));
  }
  check_device(kOperation, state, "input", sources, state.device());
  check_device(kOperation, state, "output", targets, state.device());
}

void check_lut_suits(const LutState& lut, const ImageView& image) {
  if (image.channels() > 4) {
    reject("apply_lut: the image is {}; give RGB or RGBA", describe(image.shape()));
  }
  if (image.channels() < 3 && !lut.suits_grey) {
    reject("apply_lut: the image is grey ({}), but lut has {}; convert the image to RGB first",
           describe(image.shape()), lut.table_3d ? "a 3-D table" : "curves that differ by colour");
  }
}

void check_table(const ContextState& state, const ImageView& table, Views targets) {
  if (table.type() != Type::uint8) {
    fail(ErrorCode::unsupported_type, "apply_lut: the table has the type {}; give uint8, or a Lut",
         name_of(table.type()));
  }
  if (table.width() != kLevels || table.height() != 1) {
    reject("apply_lut: the table is {}; give {}x1, a pixel for each level", describe(table.shape()),
           kLevels);
  }
  const Device device = state.locate(table);
  if (device.is_cuda() && device != state.device()) {
    reject("apply_lut: the table is on {} but the image is on {}; move the table there",
           describe(device), describe(state.device()));
  }
  if (may_overlap(std::span(&table, 1), targets)) {
    reject("apply_lut: the table lies in the output's memory; give a copy of it");
  }
}

void check_table_suits(const ImageView& table, const ImageView& image) {
  if (image.type() != Type::uint8) {
    fail(ErrorCode::unsupported_type,
         "apply_lut: a table of {} levels is for uint8, but the image is {}; give a Lut, which "
         "interpolates",
         kLevels, name_of(image.type()));
  }
  const int channels = table.channels();
  if (channels == 1 || channels == image.channels() || (channels == 3 && image.channels() == 4)) {
    return;
  }
  reject("apply_lut: the table has {} channels but the image is {}; give 1, or one for each",
         channels, describe(image.shape()));
}

// A pixel depends on no other, so an image that is its own output needs no temporary.
template <class Operation>
void for_each_pointwise_run(ContextState& state, Views sources, Views targets,
                            const Operation& operation) {
  const auto same = [](const ImageView& source, const ImageView& target) {
    return source.data() == target.data() && source.strides() == target.strides();
  };
  if (!std::ranges::equal(sources, targets, same)) {
    return for_each_run(state, sources, targets, operation);
  }
  for (std::size_t first = 0; first < sources.size();) {
    const Run run = run_at(sources, targets, first);
    first += static_cast<std::size_t>(run.source.images);
    operation(run);
  }
}

Batch one_channel(Batch batch, int channel) {
  batch.data += channel * batch.channel_stride;
  batch.channels = 1;
  batch.channel_stride = batch.element_size;
  return batch;
}

void replace_levels(ContextState& state, const Run& run, const LevelView& view, bool view_on_gpu) {
  if (run.source.channels > 4 || (is_planar(run.source) && is_planar(run.target))) {
    for (int c = 0; c < run.source.channels; ++c) {
      const LevelView column = c < view.channels ? LevelView{view.data + c * view.channel_stride,
                                                             view.level_stride, 0, 1}
                                                 : LevelView{view.data, 0, 0, 0};
      replace_levels(state, {one_channel(run.source, c), one_channel(run.target, c)}, column,
                     view_on_gpu);
    }
    return;
  }
  if (view_on_gpu) {
    state.last_kernel = replace_levels_on_gpu(state.queue(), run.source, run.target, view);
    return;
  }
  LevelTable table;
  for (int level = 0; level < kLevels; ++level) {
    table.words[level] = level_word(view, level, [](const std::uint8_t* entry) { return *entry; });
  }
  if (state.on_gpu()) {
    state.last_kernel = replace_levels_on_gpu(state.queue(), run.source, run.target, table);
  } else {
    state.last_kernel = "cpu_lut_levels";
    replace_levels_on_cpu(state, run.source, run.target, table);
  }
}

void run_plan(ContextState& state, const LutPlan& plan, const Run& run, LutFilter filter) {
  if (!plan.levels().empty()) {
    replace_levels(state, run, {plan.levels().data(), 3, 1, colours_in(run.source.channels)},
                   false);
  } else if (state.on_gpu()) {
    state.last_kernel = interpolate_on_gpu(state.queue(), run.source, run.target, plan.stages(),
                                           plan.packed(), filter);
  } else {
    state.last_kernel = "cpu_lut_interpolate";
    interpolate_on_cpu(state, run.source, run.target, plan.stages(), filter);
  }
}

void apply_to_run(ContextState& state, const LutState& lut, const Run& run, LutFilter filter) {
  gpu::Queue* queue = state.on_gpu() ? &state.queue() : nullptr;
  const Type type = run.source.type;
  const PlanKind kind = state.on_gpu() ? PlanKind::gpu_lut : PlanKind::cpu_lut;
  const PlanKey key{static_cast<std::int64_t>(kind), lut.identity, static_cast<std::int64_t>(type)};
  const bool capturing = state.on_gpu() && queue->capturing();
  Plan* cached = state.plans().find(key);
  if (cached == nullptr && capturing) {
    fail(ErrorCode::device,
         "apply_lut: this Lut is new to this context for {}, and cannot be uploaded while a CUDA "
         "graph is being captured; make the same call once before the capture",
         name_of(type));
  }
  if (cached == nullptr) {
    cached = state.plans().insert(key, std::make_unique<LutPlan>(lut, type, queue));
  }
  auto& plan = static_cast<LutPlan&>(*cached);
  run_plan(state, plan, run, filter);
  if (capturing) {
    state.plans().pin(key);
    plan.keep_forever();
  } else if (state.on_gpu()) {
    queue->mark_tables_used();
  }
}

}  // namespace
}  // namespace detail

void apply_lut(Context& context, const ImageView& source, const ImageView& target, const Lut& lut,
               const LutOptions& options) {
  apply_lut(context, std::span(&source, 1), std::span(&target, 1), lut, options);
}

void apply_lut(Context& context, std::span<const ImageView> sources,
               std::span<const ImageView> targets, const Lut& lut, const LutOptions& options) {
  using namespace detail;
  ContextState& state = ContextState::of(context);
  const LutState& tables = LutState::of(lut);
  check_known(options.filter);
  check_images(state, sources, targets);
  for (const ImageView& source : sources) check_lut_suits(tables, source);
  for_each_pointwise_run(state, sources, targets,
                         [&](const Run& run) { apply_to_run(state, tables, run, options.filter); });
}

void apply_lut(Context& context, const ImageView& source, const ImageView& target,
               const ImageView& table) {
  apply_lut(context, std::span(&source, 1), std::span(&target, 1), table);
}

void apply_lut(Context& context, std::span<const ImageView> sources,
               std::span<const ImageView> targets, const ImageView& table) {
  using namespace detail;
  ContextState& state = ContextState::of(context);
  check_images(state, sources, targets);
  check_table(state, table, targets);
  for (const ImageView& source : sources) check_table_suits(table, source);
  const bool on_gpu = state.locate(table).is_cuda();
  const bool serves_all = table.channels() == 1;
  for_each_pointwise_run(state, sources, targets, [&](const Run& run) {
    const LevelView view{static_cast<const std::uint8_t*>(table.data()), table.strides().pixel,
                         serves_all ? 0 : table.strides().channel,
                         serves_all ? run.source.channels : table.channels()};
    replace_levels(state, run, view, on_gpu);
  });
}

}  // namespace subtexel
