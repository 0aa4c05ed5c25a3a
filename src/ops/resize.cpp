#include "subtexel/resize.hpp"

#include "base/fail.hpp"
#include "call/checks.hpp"
#include "call/geometry.hpp"
#include "call/holes.hpp"
#include "call/resizing.hpp"

namespace subtexel {
namespace detail {
namespace {

void check_pair(const ImageView& source, const ImageView& target, const ResizeOptions& options) {
  const bool blends = options.filter != Filter::nearest;
  check_resampled_type("resize", source.type(), !blends);
  check_brightness("resize", "linear_light", blends && options.linear_light, source.type());
  check_brightness("resize", "alpha='straight'", blends && options.alpha == Alpha::straight,
                   source.type());
  check_same_pixels("resize", source, target);
  check_alpha("resize", options.alpha, source.channels());
  check_fill("resize", options.fill, target.type(), target.channels());
  geometry_of(source.shape(), target.shape(), options);
}

void check_and_resize(ContextState& state, Views sources, Views targets,
                      const ResizeOptions& options) {
  check_known(options.filter, options.fit, options.alpha, options.match);
  check_match(options);
  check_views("resize", state, sources, targets);
  for (std::size_t index = 0; index < sources.size(); ++index) {
    check_pair(sources[index], targets[index], options);
  }
  with_runs(state, sources, targets, [&](Runs runs) { resize_runs(state, runs, options); });
}

}  // namespace
}  // namespace detail

Shape resized_shape(Shape source, const SizeRequest& request, const ResizeOptions& options) {
  return detail::requested_shape(source, request, options);
}

void resize(Context& context, const ImageView& source, const ImageView& target,
            const ResizeOptions& options) {
  resize(context, std::span(&source, 1), std::span(&target, 1), options);
}

void resize(Context& context, std::span<const ImageView> sources,
            std::span<const ImageView> targets, const ResizeOptions& options) {
  using namespace detail;
  ContextState& state = ContextState::of(context);
  if (!options.invalid) return check_and_resize(state, sources, targets, options);
  check_filter_for_holes("resize", options.filter, "area, linear, box, hamming or nearest");
  if (options.linear_light)
    reject("resize: invalid={} is for measurements and not for sRGB; leave out linear_light",
           *options.invalid);
  ResizeOptions with_holes = options;
  with_holes.fill =
      fill_with_holes("resize", sources, options.invalid, options.fill, options.alpha);
  check_and_resize(state, sources, targets, with_holes);
}

}  // namespace subtexel
