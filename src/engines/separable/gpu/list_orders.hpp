// Prepares the orders from which the kernel of list_weights.cu builds a list's weight tables.
#pragma once

#include <optional>
#include <vector>

#include "engines/separable/gpu/general_plan.hpp"
#include "engines/separable/gpu/list_weights.hpp"
#include "engines/separable/gpu/tensor_plan.hpp"

namespace subtexel::detail {

/// Whether the device can build this recipe's tables. It builds only those of 8-bit resizes, and
/// not torch's without antialiasing.
bool device_can_weigh(const Recipe& recipe);

/// Bounds on the spans of the tables that Orders::add_limbs() would give.
tensor::Reaches reaches_of(const Recipe& recipe, int lead);

/// Collects an order for each table that the device will build, and lays the tables out one after
/// the other in scratch memory.
class Orders {
 public:
  void expect(std::size_t axes) { orders_.reserve(axes); }

  tensor::Tables add_limbs(const Recipe& recipe, const tensor::Reaches& reaches, int lead,
                           int limbs);

  /// For Kernel::pairs or Kernel::fixed. `axis` is recipe.x or recipe.y.
  general::AxisFacts add(general::Kernel kernel, const Recipe& recipe, const Axis& axis);

  /// Call this before the buffer's upload, and build() after it.
  void add_to(ParameterBuffer& buffer);

  /// Queues the kernel that builds the tables. They last as long as this object.
  const std::byte* build(ContextState& state, const ParameterBuffer& buffer);

 private:
  AxisOrder& start_order(AxisOrder::Form form, const Recipe& recipe, const Axis& axis);
  std::int64_t reserve(std::int64_t bytes);

  std::vector<AxisOrder> orders_;
  std::vector<double> bells_;
  std::int64_t bytes_ = 0;
  int longest_ = 0;
  Slot<AxisOrder> orders_slot_;
  Slot<double> bells_slot_;
  std::optional<Scratch> tables_;
};

}  // namespace subtexel::detail
