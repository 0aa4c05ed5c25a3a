#include "subtexel/bilateral.hpp"

#include <cmath>

#include "base/checks.hpp"
#include "base/fail.hpp"
#include "base/option_limits.hpp"
#include "call/companions.hpp"
#include "call/filter_checks.hpp"
#include "call/holes.hpp"
#include "call/packed_rows.hpp"

namespace subtexel {

using namespace detail;

void bilateral(Context& context, const ImageView& source, int size, double sigma_color,
               double sigma_space, const ImageView& target, const BilateralOptions& options) {
  bilateral(context, {&source, 1}, size, sigma_color, sigma_space, {&target, 1}, options);
}

void bilateral(Context& context, Views sources, int size, double sigma_color, double sigma_space,
               Views targets, const BilateralOptions& options) {
  constexpr std::string_view kName = "bilateral";
  ContextState& state = ContextState::of(context);
  check_odd_window(kName, size, kMaxBilateralSide);
  for (const auto& [name, sigma] :
       {std::pair("sigma_color", sigma_color), std::pair("sigma_space", sigma_space)}) {
    if (std::isfinite(sigma) && sigma > 0) continue;
    reject("{}: {}={} is out of range; give a finite number above 0", kName, name, sigma);
  }
  const Fill fill = fill_with_holes(kName, sources, options.invalid, 0);
  check_filter(kName, state, sources, targets, {size, Border::reflect101, fill}, TargetType::same);
  for (const ImageView& source : sources) {
    check_few_channels(kName, "image", source);
    if (options.invalid) check_one_channel(kName, "image with holes", source);
  }
  check_companions(kName, state, "guide", options.guides, sources, targets);
  for (const ImageView& guide : options.guides) {
    check_type(kName, guide.type(), TypeSet::filter);
    check_few_channels(kName, "guide", guide);
  }
  for_each_run_with(
      state, sources, targets, options.guides, [&](const Run& run, const Batch& guides) {
        Bilateral filter{sigma_color,
                         sigma_space,
                         {},
                         options.invalid.has_value(),
                         Hole(options.invalid.value_or(0), run.source.type)};
        std::optional<PackedSource> packed_guides;
        if (guides.data != nullptr) filter.guide = packed_guides.emplace(state, guides).batch();
        if (guides.images == 1) filter.guide.image_stride = 0;  // it may serve many
        with_packed_rows(state, run, [&](const Run& packed) {
          run_job(state, StencilJob{packed.source, packed.target, size, Border::reflect101, {}},
                  filter);
        });
      });
}

}  // namespace subtexel
