// What the tests of the filters share.
#pragma once

#include <functional>

#include "cpp/conformance.hpp"

namespace subtexel::harness {

using Operation = std::function<void(Context&, const ImageView&, const ImageView&)>;

/// `function(context, source, argument, target, options)`, as an Operation.
#define WITH_ARGUMENT(function, argument, ...)                                       \
  Operation([=](Context& context, const ImageView& input, const ImageView& output) { \
    function(context, input, argument, output, {__VA_ARGS__});                       \
  })

inline Operation sobel_with(const SobelOptions& options) {
  return [=](Context& context, const ImageView& input, const ImageView& output) {
    sobel(context, input, output, options);
  };
}

inline Operation correlate_with(const std::vector<float>& kernel, Window size,
                                const CorrelateOptions& options = {}) {
  return [=](Context& context, const ImageView& input, const ImageView& output) {
    correlate(context, input, kernel, size, output, options);
  };
}

inline Operation separable_with(const std::vector<float>& across, const std::vector<float>& down,
                                const CorrelateOptions& options = {}) {
  return [=](Context& context, const ImageView& input, const ImageView& output) {
    correlate_separable(context, input, across, down, output, options);
  };
}

inline Pixels filter_on(Backend& backend, const Pixels& source, const Operation& operation,
                        std::optional<Type> type = {}, const Placements& placements = {}) {
  return run_on(backend, source, type.value_or(source.type), source.shape, placements, operation);
}

inline Pixels integral_on(Backend& backend, const Pixels& source, Type type,
                          const Placements& placements = {}) {
  const Shape shape{source.shape.width + 1, source.shape.height + 1, source.shape.channels};
  return run_on(backend, source, type, shape, placements,
                [](Context& context, const ImageView& input, const ImageView& output) {
                  integral(context, input, output);
                });
}

}  // namespace subtexel::harness
