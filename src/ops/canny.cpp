#include "subtexel/canny.hpp"

#include "call/filter_checks.hpp"
#include "call/packed_rows.hpp"
#include "call/region_bits.hpp"

namespace subtexel {

using namespace detail;

void canny(Context& context, const ImageView& source, double low, double high,
           const ImageView& target, const CannyOptions& options) {
  canny(context, {&source, 1}, low, high, {&target, 1}, options);
}

void canny(Context& context, Views sources, double low, double high, Views targets,
           const CannyOptions& options) {
  ContextState& state = ContextState::of(context);
  if (!is_small_side(options.size))
    reject("canny: size={} is not supported; give 3, 5 or 7", options.size);
  if (!(low >= 0 && low <= high))
    reject("canny: low={} and high={} are out of order; give 0 <= low <= high", low, high);
  check_filter_views("canny", state, sources, targets);
  for (std::size_t index = 0; index < sources.size(); ++index) {
    const ImageView& source = sources[index];
    check_few_channels("canny", "image", source);
    check_size_for_regions("canny", source);
    check_output_type("canny", targets[index], Type::uint8);
    check_output_shape("canny", targets[index], {source.width(), source.height()});
  }
  const auto find_edges = [&](const Run& part, const PixelBits& bits) {
    with_packed_rows(state, part, [&](const Run& packed) {
      run_job(state,
              StencilJob{packed.source, packed.source, options.size + 2, Border::replicate, {}},
              Edges{low, high, options.l2, bits});
      run_job(state, SieveJob{bits, true});
      run_job(state, PaintJob{bits, packed.target});
    });
  };
  for_each_run(state, sources, targets,
               [&](const Run& run) { with_region_bits(state, run, find_edges); });
}

}  // namespace subtexel
