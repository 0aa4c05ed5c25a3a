#include "engines/separable/gpu/list_orders.hpp"

#include <utility>

#include "base/gaussian.hpp"
#include "engines/separable/exact_weights.hpp"

namespace subtexel::detail {
namespace {

using tensor::kGroup;
using Form = AxisOrder::Form;

// The windows of any axis, as a Convolution. A Gaussian has the windows of a box of its width, and
// a copied axis those of a box of one pixel.
Convolution any_convolution(const Recipe& recipe, const Axis& axis) {
  if (!axis.is_copy() && axis.blur_taps == 0)
    return convolution_of(axis, {recipe.filter}, recipe.antialias);
  return {axis.begin, 1, std::max(axis.blur_taps, 1) / 2.0, 1, axis.source_size};
}

tensor::Reach reach_of(const Recipe& recipe, const Axis& axis, int lead) {
  const Convolution convolution = any_convolution(recipe, axis);
  const auto under = [&](int outputs) {
    // An upper bound on the span. It allows for truncating the windows' ends to whole pixels, for
    // floating-point error (2^-10), and for aligning the span's start.
    const double pixels = (std::min(outputs, axis.size) - 1) * convolution.ratio +
                          2 * convolution.reach + (1 + 0x1p-10) + (tensor::kSpanAlignment - 1);
    return static_cast<int>(std::min<double>(pixels, axis.source_size + lead));
  };
  tensor::Reach reach{axis.size, under(axis.size)};
  int outputs = 0;
  for (int& span : reach.spans) span = under(outputs += kGroup);
  return reach;
}

}  // namespace

bool device_can_weigh(const Recipe& recipe) {
  return recipe.method == Method::opencv_linear ||
         (recipe.method == Method::fixed_point &&
          (recipe.match != Match::torch || recipe.antialias));
}

tensor::Reaches reaches_of(const Recipe& recipe, int lead) {
  return {reach_of(recipe, recipe.x, lead), reach_of(recipe, recipe.y, 0)};
}

std::int64_t Orders::reserve(std::int64_t bytes) {
  constexpr int kCacheLineBytes = 128;
  return std::exchange(bytes_, round_up(bytes_ + bytes, kCacheLineBytes));
}

AxisOrder& Orders::start_order(Form form, const Recipe& recipe, const Axis& axis) {
  const bool blurs = axis.blur_taps > 1;
  const bool copies = axis.is_copy();
  longest_ = std::max(longest_, axis.size);
  AxisOrder& order = orders_.emplace_back(
      AxisOrder{.form = form,
                .shape = {copies ? Filter::box : recipe.filter},
                .keeps_sum = keeps_sum(recipe),
                .convolution = any_convolution(recipe, axis),
                .blur_taps = blurs ? axis.blur_taps : 0,
                .bell = static_cast<int>(bells_.size()),
                .border = recipe.border,
                .opencv = opencv_axis_of(recipe, axis),
                .offset = axis.offset,
                .precision = copies ? kShortPrecision : precision_for(recipe, axis)});
  order.table.size = axis.size;
  if (blurs) {
    const std::vector<double> bell = gaussian_weights(axis.sigma, axis.blur_taps);
    bells_.insert(bells_.end(), bell.begin(), bell.end());
  }
  return order;
}

tensor::Tables Orders::add_limbs(const Recipe& recipe, const tensor::Reaches& reaches, int lead,
                                 int limbs) {
  const auto add_table = [&](Form form, const Axis& axis, int steps) {
    AxisOrder& order = start_order(form, recipe, axis);
    order.limbs = limbs;
    order.table.steps = steps;
    order.table.spans = reserve(divide_up(axis.size, kGroup) * int{sizeof(Interval)});
    order.table.limbs = reserve(order.table.bytes_before(order.table.groups(), limbs));
  };
  add_table(Form::limbs_across, recipe.x, reaches.across.steps());
  add_table(Form::limbs_down, recipe.y, reaches.down.steps());
  AxisOrder& across = orders_[orders_.size() - 2];
  AxisOrder& down = orders_.back();
  const int precision = std::max(across.precision, down.precision);
  across.raised_by = precision - across.precision;
  down.raised_by = precision - down.precision;
  across.lead = lead;
  return {across.table, down.table, precision};
}

general::AxisFacts Orders::add(general::Kernel kernel, const Recipe& recipe, const Axis& axis) {
  const Form pairs = recipe.method == Method::opencv_linear ? Form::opencv_pairs : Form::pairs;
  AxisOrder& order =
      start_order(kernel == general::Kernel::pairs ? pairs : Form::by_tap, recipe, axis);
  const std::int64_t size = axis.size;
  const int taps = order.convolution.max_taps();
  if (order.form == Form::by_tap) {
    order.table.spans = reserve(size * int{sizeof(Interval)});
    order.table.limbs = reserve(size * taps * int{sizeof(std::int32_t)});
  } else {
    order.table.spans = reserve(size * int{sizeof(TapPair)});
  }
  return {{order.table.spans, order.table.limbs, axis.size, order.precision}, taps, axis.ratio()};
}

void Orders::add_to(ParameterBuffer& buffer) {
  orders_slot_ = buffer.add(orders_);
  bells_slot_ = buffer.add(bells_);
}

const std::byte* Orders::build(ContextState& state, const ParameterBuffer& buffer) {
  std::byte* tables = tables_.emplace(state, static_cast<std::size_t>(bytes_)).data();
  launch_weights(state.queue(), buffer[orders_slot_], buffer[bells_slot_], std::ssize(orders_),
                 longest_, tables);
  return tables;
}

}  // namespace subtexel::detail
