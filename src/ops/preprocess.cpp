#include "subtexel/preprocess.hpp"

#include "base/fail.hpp"
#include "call/checks.hpp"
#include "call/formats.hpp"
#include "call/geometry.hpp"
#include "call/preprocessing.hpp"

namespace subtexel {
namespace detail {
namespace {

CodedBatch checked_source(const ContextState& state, std::span<const Frame> sources,
                          std::size_t index, Format format) try {
  check_device("preprocess", state, "input", sources[index].planes(), state.device());
  const CodedBatch source = coded_batch_of("preprocess: source", sources[index], format);
  check_pixel_type("preprocess", source.main.type);
  if (const Type first = sources.front().planes().front().type(); source.main.type != first) {
    fail(ErrorCode::unsupported_type,
         "preprocess: the type is {}, but the first image's is {}; give them one type",
         name_of(source.main.type), name_of(first));
  }
  return source;
} catch (const Error& error) {
  blame_image(index, error);
}

}  // namespace
}  // namespace detail

void preprocess(Context& context, std::span<const ImageView> sources,
                std::span<const ImageView> targets, const PreprocessOptions& options) {
  preprocess(context, std::vector<Frame>(sources.begin(), sources.end()), targets, options);
}

void preprocess(Context& context, std::span<const Frame> sources,
                std::span<const ImageView> targets, const PreprocessOptions& options) {
  using namespace detail;
  ContextState& state = ContextState::of(context);
  check_preprocess(state, sources.size(), targets, options);
  if (sources.empty()) return;
  std::vector<Resizing> images;
  images.reserve(sources.size());
  for (std::size_t index = 0; index < sources.size(); ++index) {
    images.push_back(resizing_for(checked_source(state, sources, index, options.source),
                                  targets[index], options, index));
  }
  const LoadAndStore conversions = conversions_for(options, images.front().source.main.type);
  if (may_overlap(planes_of(sources), targets))
    reject("preprocess: an output overlaps an input; give the outputs memory of their own");
  resize_images(state, images, resize_options_of(options), conversions);
}

Placement placement(Shape source, Shape target, Fit fit) {
  using namespace detail;
  check_shape(target);
  const ResizeOptions options{.fit = fit};
  const Shape frame = resized_shape(source, {target.width, target.height}, options);
  const Geometry geometry = geometry_of(source, frame, options);
  return {static_cast<double>(geometry.x.scaled_size) / source.width,
          static_cast<double>(geometry.y.scaled_size) / source.height,
          static_cast<double>(geometry.picture.left - geometry.x.offset),
          static_cast<double>(geometry.picture.top - geometry.y.offset)};
}

}  // namespace subtexel
