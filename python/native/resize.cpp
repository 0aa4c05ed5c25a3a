#include "bindings.hpp"
#include "gil.hpp"
#include "work.hpp"

namespace subtexel::python {
namespace {

void make_options(ResizeOptions* options, Keyword<"filter", Filter> filter,
                  Keyword<"antialias", bool> antialias, OptionalKeyword<"crop", Rect> crop,
                  OptionalKeyword<"box", Box> box, Keyword<"fit", Fit> fit,
                  Keyword<"enlarge", bool> enlarge, Keyword<"fill", Fill> fill,
                  Keyword<"alpha", Alpha> alpha, Keyword<"linear_light", bool> linear_light,
                  OptionalKeyword<"match", Match> match,
                  OptionalKeyword<"invalid", double> invalid) {
  new (options) ResizeOptions{.filter = *filter,
                              .antialias = *antialias,
                              .crop = *crop,
                              .box = *box,
                              .fit = *fit,
                              .enlarge = *enlarge,
                              .fill = *fill,
                              .alpha = *alpha,
                              .linear_light = *linear_light,
                              .match = (*match).value_or(Match::none),
                              .invalid = *invalid};
}

// A call that gives no size takes that of `out`.
SizeRequest or_size_of_out(const SizeRequest& request, const Call& call) {
  if (request.width || request.height || request.scale || request.shorter_side) return request;
  const std::optional<Size> size = call.size_of_out();
  if (!size) return request;
  const auto [width, height] = *size;
  return {.width = to_int({"width", nb::int_(width)}),
          .height = to_int({"height", nb::int_(height)})};
}

void run_resize(Call& call, const ResizeOptions& options, OptionalKeyword<"width", int> width,
                OptionalKeyword<"height", int> height, OptionalKeyword<"scale", double> scale,
                OptionalKeyword<"shorter_side", int> shorter_side) {
  const SizeRequest request{
      .width = *width, .height = *height, .scale = *scale, .shorter_side = *shorter_side};
  const SizeRequest wanted = or_size_of_out(request, call);
  const Shape shape = resized_shape(call.source.shape, wanted, options);
  for (std::size_t index = 1; call.is_list && index < call.source.views.size(); ++index)
    check_one_size(index, resized_shape(call.source.views[index].shape(), wanted, options), shape);
  const Images target = call.target(Size(shape.width, shape.height));
  without_gil([&] { resize(call.context(), call.source.views, target.views, options); });
}

}  // namespace

void bind_resize(nb::module_& module) {
  define(nb::class_<ResizeOptions>(module, "ResizeOptions"), "__init__", make_options);
  define(module, "resize", run_resize);
}

}  // namespace subtexel::python
