// What needs no context: versions, rows, images and the typed sampler. Then a context's memory.
#include <algorithm>
#include <new>

#include <subtexel/sampler.cuh>
#include <subtexel/version.hpp>

#include "program.hpp"

using namespace subtexel;

#if SUBTEXEL_VERSION < 200 || SUBTEXEL_VERSION != SUBTEXEL_VERSION_MAJOR * 10000 +   \
                                                      SUBTEXEL_VERSION_MINOR * 100 + \
                                                      SUBTEXEL_VERSION_PATCH
#error "the version macros have changed their meaning"
#endif

namespace {

void check_images(const Context& context) {
  Image image;
  EXPECT(image.empty() && image.shape() == Shape{0, 0, 0});
  EXPECT(fails_with(ErrorCode::invalid_argument, [&] { static_cast<void>(image.view()); }));
  image = Image::pinned(context, Type::float32, {3, 2, 4});
  EXPECT(!image.empty() && image.width() == 3 && image.height() == 2 && image.channels() == 4);
  EXPECT(image.view().row<float>(1) == static_cast<float*>(image.view().data()) + 12);
}

void check_rows_and_samplers() {
  const std::uint8_t bytes[] = {10, 20, 30, 40};
  const ImageView image = ImageView::interleaved(bytes, Type::uint8, {2, 2});
  EXPECT(image.row<const std::uint8_t>(1)[1] == 40);
  EXPECT(TypedSampler<std::uint8_t, 1>(image)(0.5F, 0.25F).channel[0] == 20);
  using Padded = TypedSampler<std::uint8_t, 1, Filter::nearest, Border::constant>;
  EXPECT(Padded(image, 7)(-3, 0).channel[0] == 7);
  const std::uint16_t one = 0x3C00;
  const ImageView half = ImageView::interleaved(&one, Type::float16, {1, 1});
  EXPECT(TypedSampler<Float16, 1>(half)(4, 0).channel[0] == 1);
}

void check_memory() {
  constexpr std::align_val_t kAlignment{256};
  std::size_t taken = 0, returned = 0;
  Context context = Context::cpu(1);
  context.set_threads(2);
  EXPECT(context.threads() == 2);
  const Image grey(Type::uint8, {64, 32}), disparity(Type::float32, {64, 32});
  std::fill_n(grey.view().row<std::uint8_t>(0), 64 * 32, 9);
  const auto work = [&] { stereo::match(context, grey, grey, disparity); };

  context.set_memory_budget(1);
  EXPECT(fails_with(ErrorCode::out_of_memory, work));
  context.set_memory_budget(std::nullopt);
  const auto allocate = [&](std::size_t bytes, Stream /*stream*/) {
    taken += bytes;
    return operator new(bytes, kAlignment);
  };
  const auto release = [&](void* memory, std::size_t bytes, Stream /*stream*/) {
    returned += bytes;
    operator delete(memory, kAlignment);
  };
  context.set_allocator(Allocator{allocate, release});
  work();
  context.release_memory();
  EXPECT(taken > 0 && returned == taken);
  context.set_allocator({.allocate = nullptr, .release = nullptr});
}

void check_on(Context context) {
  check_images(context);
  check_added_operations(context);
  check_added_files(context);
}

}  // namespace

int main() try {
  check_added_enumerators();
  check_added_structs();
  check_rows_and_samplers();
  check_memory();
  check_on(Context::cpu(2));
  if (!info().gpus.empty()) {
    std::puts("The operations now run on the GPU.");
    check_on(Context::cuda());
  }
  return failures == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "A call failed: %s\n", error.what());
  return 1;
}
