#include "subtexel/lut.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>

#include "base/fail.hpp"
#include "base/lut_limits.hpp"
#include "call/checks.hpp"
#include "call/runs.hpp"
#include "engines/lut/job.hpp"

namespace subtexel {
namespace detail {
namespace {

void check_numbers(std::string_view name, const LutTable& table) {
  const auto wild = std::ranges::find_if_not(table.values, is_lut_value);
  if (wild != table.values.end()) {
    reject("Lut: {} holds the value {}; give finite values within +-{}", name, *wild,
           kLargestLutValue);
  }
  for (std::size_t c = 0; c < 3; ++c) {
    if (is_lut_domain(table.domain_min.at(c), table.domain_max.at(c))) continue;
    reject("Lut: the domain of {} runs from {} to {}; give a finite maximum above the minimum",
           name, table.domain_min.at(c), table.domain_max.at(c));
  }
}

int checked_size_1d(const LutTable& table) {
  const std::size_t size = table.values.size() / 3;
  if (size * 3 != table.values.size() || size < 2 || size > Lut::kMaxSize1d) {
    reject("Lut: table_1d has {} values; give 3 for each of 2 to {} points", table.values.size(),
           Lut::kMaxSize1d);
  }
  check_numbers("table_1d", table);
  return static_cast<int>(size);
}

int checked_size_3d(const LutTable& table) {
  const auto size = static_cast<std::size_t>(
      std::lround(std::cbrt(static_cast<double>(table.values.size()) / 3)));
  if (size * size * size * 3 != table.values.size() || size < 2 || size > Lut::kMaxSize3d) {
    reject("Lut: table_3d has {} values; give 3 for each point of a cube of 2 to {} a side",
           table.values.size(), Lut::kMaxSize3d);
  }
  check_numbers("table_3d", table);
  return static_cast<int>(size);
}

bool is_grey(std::span<const float> triples) {
  for (std::size_t i = 0; i < triples.size(); i += 3) {
    if (triples[i] != triples[i + 1] || triples[i] != triples[i + 2]) return false;
  }
  return true;
}

std::int64_t new_identity() {
  static std::atomic<std::int64_t> issued{0};
  return ++issued;
}

constexpr std::string_view kOperation = "apply_lut";

void check_images(const ContextState& state, Views sources, Views targets) {
  check_outputs(kOperation, sources, targets);
  for (std::size_t index = 0; index < sources.size(); ++index)
    check_alike(kOperation, sources[index], targets[index]);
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

// As for_each_run(), but exactly in-place calls need no temporary, since each output pixel depends
// only on its own input pixel.
template <class Operation>
void for_each_pointwise_run(ContextState& state, Views sources, Views targets,
                            const Operation& operation) {
  const auto same = [](const ImageView& source, const ImageView& target) {
    return source.data() == target.data() && source.strides() == target.strides();
  };
  if (!std::ranges::equal(sources, targets, same)) {
    return for_each_run(state, sources, targets, operation);
  }
  for (const Run& run : runs_of(sources, targets)) operation(run);
}

}  // namespace
}  // namespace detail

Lut::Lut(std::optional<LutTable> table_1d, std::optional<LutTable> table_3d) {
  using namespace detail;
  if (!table_1d && !table_3d) reject("Lut: there is no table; give table_1d, table_3d or both");
  LutState state{.table_1d = {}, .table_3d = {}, .identity = new_identity()};
  if (table_1d) {
    state.size_1d = checked_size_1d(*table_1d);
    state.suits_grey = !table_3d && is_grey(table_1d->values) && is_grey(table_1d->domain_min) &&
                       is_grey(table_1d->domain_max);
  }
  if (table_3d) state.size_3d = checked_size_3d(*table_3d);
  state.table_1d = std::move(table_1d);
  state.table_3d = std::move(table_3d);
  state_ = std::make_shared<const LutState>(std::move(state));
}

const std::optional<LutTable>& Lut::table_1d() const { return state_->table_1d; }
const std::optional<LutTable>& Lut::table_3d() const { return state_->table_3d; }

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
  for_each_pointwise_run(state, sources, targets, [&](const Run& run) {
    run_job(state, LutJob{run.source, run.target, tables, options.filter});
  });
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
    run_job(state, LevelsJob{run.source, run.target, view, on_gpu});
  });
}

}  // namespace subtexel
