#pragma once

#include <optional>
#include <vector>

#include "engines/lut/job.hpp"
#include "engines/lut/kernels.hpp"
#include "runtime/plan_cache.hpp"
#include "runtime/table.hpp"

namespace subtexel::detail {

/// A Lut's tables as the kernels of one element type read them, on the host or on a GPU.
class LutPlan final : public Plan {
 public:
  /// `queue` is null for the host.
  LutPlan(const LutState& lut, Type type, gpu::Queue* queue);

  [[nodiscard]] std::size_t bytes() const override;
  [[nodiscard]] std::string describe() const override;

  /// For a lone 1-D table on uint8, the new red, green and blue of each level, in host memory. It
  /// then replaces tables() and packed(). Otherwise it is empty.
  [[nodiscard]] const std::vector<std::uint8_t>& levels() const { return levels_; }
  [[nodiscard]] const LutTables& tables() const { return tables_; }
  [[nodiscard]] const PackedLattice& packed() const { return packed_; }

 private:
  void add_curves(const LutTable& table, int size, float white);
  void add_lattice(const LutTable& table, int size, float white);
  bool round_lattice_to_codes();
  void move_to_gpu(gpu::Queue& queue, bool has_codes);

  std::vector<std::uint8_t> levels_;
  LutTables tables_;
  PackedLattice packed_;
  std::vector<float> curves_;
  std::vector<LatticePoint> points_;
  std::optional<Table> on_gpu_;
};

}  // namespace subtexel::detail
