// What needs no context: views, frames, points, shapes and the sampler.
#include <subtexel/sampler.cuh>

#include "program.hpp"

using namespace subtexel;

void check_views() {
  std::uint8_t bytes[48] = {};
  const Shape shape{4, 2, 3};
  const ImageView view = ImageView::interleaved(bytes, Type::uint8, shape);
  EXPECT(view.data() == bytes && view.type() == Type::uint8 && view.shape() == shape);
  EXPECT(view.width() == 4 && view.height() == 2 && view.channels() == 3);
  EXPECT(view.strides() == Strides{12, 3, 1} && view.writable() && !view.device());
  EXPECT(ImageView::interleaved(bytes, Type::uint8, shape, 16).strides().row == 16);
  EXPECT(ImageView::planar(bytes, Type::uint8, shape).strides() == Strides{4, 1, 8});
  EXPECT(ImageView::planar(bytes, Type::uint8, shape, 5, 16).strides() == Strides{5, 1, 16});
  const std::uint8_t* fixed = bytes;
  EXPECT(!ImageView::strided(fixed, Type::uint8, shape, {24, 6, 2}).writable());
  EXPECT(view.on(Device::cuda(1)).device() == Device::cuda(1));
  EXPECT(Device::cuda(1).is_cuda() && Device::cuda(1).index() == 1 && !Device::cpu().is_cuda());
  EXPECT(view.cropped({1, 1, 3, 2}).data() == bytes + 15);
  EXPECT(view.sliced_channels(1).channels() == 1 && view.sliced_channels(1, 2).data() == bytes + 1);
  EXPECT(view.flipped_horizontally().data() == bytes + 9);
  EXPECT(view.flipped_vertically().strides().row == -12);

  const Image image(Type::float32, {3, 2, 2});
  EXPECT(image.view().strides().row == 24 && image.view().device() == Device::cpu());
  EXPECT(Frame(view).planes().size() == 1 && Frame(view, view).planes().size() == 2);
  EXPECT(Frame(view, view, view).planes().size() == 3 && channels_of(Format::bgra) == 4);

  const Points grid(image.view());
  EXPECT(!grid.is_float64() && grid.data() == image.view().data() && grid.strides().pixel == 8);
  const double pairs[] = {0, 1, 2, 3};
  const Points row(pairs, {2, 1, 2}, {32, 16, 8});
  EXPECT(row.is_float64() && row.shape() == Shape{2, 1, 2});
  EXPECT(row.on(Device::cpu()).device() == Device::cpu());

  EXPECT(resized_shape({40, 20, 3}, {.width = 10}) == Shape{10, 5, 3});
  EXPECT(resized_shape({40, 20}, {10, 10}, {.fit = Fit::contain}) == Shape{10, 5});
  EXPECT(rotated_shape({40, 20}, 90) == Shape{20, 40});
  const Placement place = placement({40, 20}, {10, 9}, Fit::pad);
  EXPECT(place.scale_x == 0.25 && place.offset_x == 0 && place.offset_y == 2);
  EXPECT(sobel_type(Type::uint8, 3) == Type::int16 && integral_type(Type::uint8) == Type::int64);
}

void check_sampler() {
  const std::uint8_t bytes[] = {10, 20, 30, 40};
  const ImageView image = ImageView::interleaved(bytes, Type::uint8, {2, 2});
  const Texel texel = Sampler(image)(0.5, 0.25);
  EXPECT(texel.channel[0] == 20 && texel.channel[3] == 0);
  EXPECT(Sampler(image, {.normalized = true})(0.5, 0.5).channel[0] == 25);
  EXPECT(Sampler(image, {Filter::nearest, Border::constant, 7})(-3, 0).channel[0] == 7);
}
