// A cached plan for one of the general kernels.
#include "engines/separable/gpu/general_plan.hpp"

#include <fmt/format.h>

namespace subtexel::detail {
namespace {

using namespace general;

const char* name_of(Kernel kernel) {
  switch (kernel) {
    case Kernel::nearest: return "nearest";
    case Kernel::pairs: return "pairs of taps";
    case Kernel::fixed: return "fixed point";
    case Kernel::float_pairs: return "floating point, pairs of taps";
    case Kernel::floating: return "floating point";
    case Kernel::converting_float: return "floating point, converting";
  }
  ruled_out();
}

class GeneralPlan final : public GpuResizePlan {
 public:
  GeneralPlan(gpu::Queue& queue, const Recipe& recipe, const Layout& layout)
      : GpuResizePlan(queue),
        kernel_(kernel_for(recipe, layout)),
        x_(add_axis(table_, kernel_, layout.type, recipe, recipe.x)),
        y_(add_axis(table_, kernel_, layout.type, recipe, recipe.y)) {
    table_.upload();
  }

  [[nodiscard]] std::string describe() const override {
    return fmt::format("gpu resize: {}, {} by {} taps", name_of(kernel_), x_.max_taps, y_.max_taps);
  }

  void run(ContextState& state, const ResizeJob& job) const override {
    Launch launch(kernel_, job, job.images.front().recipe);
    for (const RoutedRecipe& image : job.images) launch.add(image.route, x_, y_);
    ParameterBuffer buffer(state);
    launch.upload(state.queue().limits(), buffer);
    launch.run(state.queue(), table_.data(), false);
  }

 private:
  Kernel kernel_;
  AxisFacts x_;
  AxisFacts y_;
};

}  // namespace

std::unique_ptr<GpuResizePlan> plan_gpu_general(gpu::Queue& queue, const Recipe& recipe,
                                                const Layout& layout) {
  return std::make_unique<GeneralPlan>(queue, recipe, layout);
}

}  // namespace subtexel::detail
