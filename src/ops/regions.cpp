#include "subtexel/regions.hpp"

#include <cmath>

#include "call/filter_checks.hpp"
#include "call/packed_rows.hpp"
#include "call/region_bits.hpp"
#include "call/transfer.hpp"

namespace subtexel {
namespace detail {
namespace {

/// Calls run(address) to write `count` values on the context's device, and returns them on the
/// host.
template <class T, class Run>
std::vector<T> fetched(ContextState& state, std::size_t count, const Run& run) {
  std::vector<T> values(count);
  if (!state.on_gpu()) {
    run(values.data());
    return values;
  }
  const Scratch memory(state, count * sizeof(T));
  run(reinterpret_cast<T*>(memory.data()));
  const Batch rows{.width = sizeof(T), .height = static_cast<int>(count)};
  download(state, packed_like(rows, memory.data()), packed_like(rows, values.data()), {});
  return values;
}

Region region_of(const RegionSums& sums) {
  if (sums.area == 0) return {0, {}, NAN, NAN};
  return {sums.area,
          {static_cast<int>(~sums.inverted_left), static_cast<int>(~sums.inverted_top),
           static_cast<int>(sums.right), static_cast<int>(sums.bottom)},
          static_cast<double>(sums.x) / sums.area,
          static_cast<double>(sums.y) / sums.area};
}

}  // namespace
}  // namespace detail

using namespace detail;

void label(Context& context, const ImageView& mask, const ImageView& labels,
           const LabelOptions& options) {
  label(context, {&mask, 1}, {&labels, 1}, options);
}

void label(Context& context, Views masks, Views labels, const LabelOptions& options) {
  ContextState& state = ContextState::of(context);
  if (options.connectivity != 4 && options.connectivity != 8)
    reject("label: connectivity={} is not supported; give 4 or 8", options.connectivity);
  check_views("label", state, masks, labels);
  for (std::size_t index = 0; index < masks.size(); ++index) {
    check_one_channel("label", "mask", masks[index]);
    check_size_for_regions("label", masks[index]);
    check_output_type("label", labels[index], Type::int32);
    check_output_shape("label", labels[index], masks[index].shape());
  }
  const auto number = [&](const Run& part, const PixelBits& bits) {
    with_packed_rows(state, part, [&](const Run& packed) {
      run_job(state, MembersJob{Mask(packed.source), bits});
      run_job(state, LabelJob{bits, options.connectivity == 8, packed.target});
    });
  };
  for_each_run(state, masks, labels, [&](const Run& run) { with_region_bits(state, run, number); });
}

std::vector<Region> regions(Context& context, const ImageView& labels) {
  ContextState& state = ContextState::of(context);
  check_one_channel("regions", "image of labels", labels);
  check_size_for_regions("regions", labels);
  check_device("regions", state, "input", {&labels, 1}, state.device());
  if (!traits_of(labels.type()).is_integer) {
    fail(ErrorCode::unsupported_type,
         "regions: labels cannot be of {}; give integers, as label() does", name_of(labels.type()));
  }
  if (state.on_gpu() && state.queue().capture())
    fail(ErrorCode::device,
         "regions: a CUDA graph cannot wait for the number of regions; call it afterwards");
  const Batch batch = batch_of(labels);
  const std::uint32_t last = fetched<std::uint32_t>(state, 1, [&](std::uint32_t* word) {
                               run_job(state, LastLabelJob{batch, word});
                             }).front();
  if (last == 0) return {};
  if (const std::int64_t most =
          std::max<std::int64_t>(std::int64_t{batch.width} * batch.height, 1 << 20);
      last > most) {
    reject(
        "regions: a label is {}{}, which would give more than {} rows; number the regions from 1, "
        "as label() does",
        last, last == UINT32_MAX ? " or more" : "", most);
  }
  const std::vector sums = fetched<RegionSums>(state, last, [&](RegionSums* first) {
    run_job(state, MeasureJob{batch, last, first});
  });
  std::vector<Region> found(sums.size());
  std::ranges::transform(sums, found.begin(), region_of);
  return found;
}

}  // namespace subtexel
