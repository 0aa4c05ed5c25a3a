// One call for each way in which the library uses plans, scratch or the parameter buffer.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "cpp/conformance.hpp"

namespace subtexel::harness {

struct Operation {
  using View = const ImageView&;

  std::string name;
  std::function<void(Context&, View source, View target)> run;
  Shape target = {48, 40, 3};
  Type target_type = Type::uint8;
  Shape source = {48, 40, 3};
  Type source_type = Type::uint8;
};

/// The images of a batch that lie one below the other in `stack`.
inline std::vector<ImageView> slices(const ImageView& stack, int count) {
  std::vector<ImageView> views;
  const int height = stack.height() / count;
  for (int top = 0; top < stack.height(); top += height)
    views.push_back(stack.cropped({0, top, stack.width(), top + height}));
  return views;
}

/// A turn and a shift, which differ for each `index`.
inline Matrix some_matrix(int index) {
  return {0.9, 0.01 * index, 1.5, -0.02, 1.1, 0.1 * index, 0, 0, 1};
}

inline std::vector<Operation> every_operation() {
  using enum Type;
  using View = Operation::View;
  const auto resizing = [](const ResizeOptions& options) {
    return [=](Context& context, View from, View to) { resize(context, from, to, options); };
  };
  const auto matching = [](stereo::Method method) {
    return [=](Context& context, View from, View to) {
      stereo::match(context, from.sliced_channels(0), from.sliced_channels(1), to,
                    {.num_disparities = 16, .method = method, .fill_holes = true});
    };
  };
  const Lut lut(std::nullopt, LutTable{{0, 0, 0, 1, 0, 0.5, 0, 1, 0, 1, 1, 0,  //
                                        0, 0, 1, 1, 0, 1,   0, 1, 1, 1, 1, 0.5}});
  const Camera camera({.K = {40, 0, 24, 0, 40, 20, 0, 0, 1}, .D = {0.1, 0, 0, 0}});
  return {
      {"resize", resizing({.filter = Filter::lanczos}), {21, 17, 3}},
      {"resize, padded", resizing({.fit = Fit::pad, .fill = 9}), {30, 17, 3}},
      {"resize of floats",
       resizing({.filter = Filter::cubic}),
       {21, 17},
       float32,
       {48, 40},
       float32},
      {"resize of a tall image", resizing({}), {3, 9, 3}, uint8, {4, 700, 3}},
      {"resize as in Pillow 13", resizing({.match = Match::pillow13}), {44, 9, 3}},
      {"augment",
       [](Context& context, View from, View to) {
         augment(context, from, to,
                 std::vector<Step>{
                     {StepKind::equalize}, {StepKind::sharpness, 2}, {StepKind::gamma, 2}});
       }},
      {"augment of a list",
       [](Context& context, View from, View to) {
         const std::vector<std::vector<Step>> steps{
             {{StepKind::contrast, 2}, {StepKind::affine, 0, {1.2, 0, -3, 0, 1, 2}}},
             {{StepKind::equalize}, {StepKind::pillow_blur, 1}}};
         augment(context, slices(from, 2), slices(to, 2), steps);
       }},
      {"resize in place",
       [](Context& context, View from, View to) {
         copy(context, from, to);
         resize(context, to, to.cropped({0, 0, 30, 30}));
       }},
      {"preprocess of a list",
       [](Context& context, View from, View to) {
         const std::array images{from, from.cropped({1, 2, 30, 33})};
         preprocess(context, images, slices(to, 2),
                    {.filter = Filter::cubic, .flips = {true, false}});
       },
       {16, 32, 3},
       float16},
      {"resize of a list",
       [](Context& context, View from, View to) {
         const std::array images{from, from.cropped({1, 2, 30, 33}), from.cropped({5, 0, 20, 9})};
         resize(context, images, slices(to, 3));
       },
       {16, 33, 3}},
      {"a sigma for each image",
       [](Context& context, View from, View to) {
         gaussian_blur(context, slices(from, 4), std::vector<Sigma>{1, 0, 14, 2}, slices(to, 4));
       }},
      {"convert",
       [](Context& context, View from, View to) { convert(context, from, to, {}); },
       {48, 40, 4}},
      {"warp with many matrices",
       [](Context& context, View from, View to) {
         std::vector<Matrix> matrices(20);
         std::ranges::generate(matrices, [index = 0]() mutable { return some_matrix(index++); });
         warp(context, slices(from, 20), matrices, slices(to, 20));
       }},
      {"warp from a coarse copy",
       [](Context& context, View from, View to) {
         warp(context, from, {40, 0, 0, 0, 40, 0, 0, 0, 1}, to,
              {.inverse = true, .border = Border::wrap, .antialias = true});
       },
       {6, 5, 3}},
      {"sample",
       [](Context& context, View from, View to) { sample(context, from, Points(from), to); },
       {48, 40, 2},
       float32,
       {48, 40, 2},
       float32},
      {"undistort",
       [=](Context& context, View from, View to) { camera.undistort(context, from, to); }},
      {"apply_lut",
       [=](Context& context, View from, View to) { apply_lut(context, from, to, lut); }},
      {"gaussian_blur",
       [](Context& context, View from, View to) { gaussian_blur(context, from, 2, to); }},
      {"long gaussian_blur",
       [](Context& context, View from, View to) { gaussian_blur(context, from, 50, to); }},
      {"correlate",
       [](Context& context, View from, View to) {
         correlate(context, from, std::vector<float>(35 * 35, 0x1p-10F), 35, to);
       },
       {12, 9},
       uint8,
       {12, 9}},
      {"long erode",
       [](Context& context, View from, View to) {
         erode(context, from, {301, 3}, to);
       }},
      {"median", [](Context& context, View from, View to) { median(context, from, 9, to); }},
      {"integral",
       [](Context& context, View from, View to) { integral(context, from, to); },
       {49, 41, 3},
       int64},
      {"histogram",
       [](Context& context, View from, View to) { histogram(context, from, to); },
       {16, 3},
       int64},
      {"otsu of floats",
       [](Context& context, View from, View to) { threshold_otsu(context, from, to); },
       {48, 40},
       uint8,
       {48, 40},
       float32},
      {"threshold_adaptive",
       [](Context& context, View from, View to) { threshold_adaptive(context, from, 5, 2, to); }},
      {"clahe",
       [](Context& context, View from, View to) {
         clahe(context, from, to, {.tiles = {3, 2}});
       }},
      {"canny",
       [](Context& context, View from, View to) { canny(context, from, 200, 900, to); },
       {48, 40}},
      {"label",
       [](Context& context, View from, View to) { label(context, from, to); },
       {48, 40},
       int32,
       {48, 40}},
      {"bilateral",
       [](Context& context, View from, View to) { bilateral(context, from, 3, 50, 2, to); }},
      {"a footprint of many bars",
       [](Context& context, View from, View to) {
         std::vector<std::uint8_t> cells(35 * 35);
         std::ranges::generate(cells, [is_set = false]() mutable { return is_set = !is_set; });
         dilate(context, from, 35, to, {.footprint = cells});
       },
       {12, 9},
       uint8,
       {12, 9}},
      {"resize with holes", resizing({.filter = Filter::area, .invalid = 0}), {21, 17, 3}},
      {"packed mosaic",
       [](Context& context, View from, View to) {
         convert(context, from, to,
                 {.source = Format::bayer_rggb,
                  .target = Format::lab,
                  .bits = 12,
                  .packing = BitPacking::mipi});
       },
       {32, 40, 3},
       uint8,
       {48, 40}},
      {"sgm", matching(stereo::Method::sgm), {48, 40}, float32},
      {"bm", matching(stereo::Method::bm), {48, 40}, float32},
  };
}

}  // namespace subtexel::harness
