// The gather kernel for any strides, filter and alpha, and for antialiasing. A thread has a pixel.
#include "engines/gather/footprint.hpp"
#include "engines/gather/gpu/definition.hpp"
#include "engines/gather/gpu/kernels.hpp"
#include "gpu/launch.hpp"

namespace subtexel::detail::gather {
namespace {

using namespace gpu;

template <class T>
struct GeneralGather {
  static constexpr int kMaxThreads = PixelGrid::kThreads;
  static constexpr int kMinBlocks = 2;
  struct Params {
    GatherJob job;
    PixelGrid grid;
  };

  static SUBTEXEL_DEVICE void run(const Params& params) {
    const GatherJob& job = params.job;
    Tile pixel;
    if (!params.grid.find(pixel)) return;
    if (job.max_reach == 0) return gather_pixel<T>(job, pixel);
    store_sample<T>(job, pixel, average(job, pixel));
  }

  static SUBTEXEL_DEVICE Sample average(const GatherJob& job, const Tile& pixel) {
    const Footprint footprint =
        footprint_of<GlobalReader>(job, pixel.item, pixel.column, pixel.row);
    const SampleSource& source = footprint.is_coarse ? job.coarse.source : job.source;
    const std::uint8_t* origin =
        (footprint.is_coarse ? job.coarse.images : job.images).origin(pixel.item);
    Sample total{};
    for (int j = -footprint.down.reach; j <= footprint.down.reach; ++j) {
      Sample line{};
      for (int i = -footprint.across.reach; i <= footprint.across.reach; ++i) {
        add(footprint.across.weight(i), sample_anywhere<T>(source, origin, footprint.point(i, j)),
            line);
      }
      add(footprint.down.weight(j), line, total);
    }
    return total;
  }

  static SUBTEXEL_DEVICE void add(float weight, const Sample& sample, Sample& sum) {
    SUBTEXEL_UNROLL
    for (int c = 0; c < 4; ++c) sum.at[c] = fmaf(weight, sample.at[c], sum.at[c]);
  }
};

}  // namespace

void launch_general(Queue& queue, const GatherJob& job) {
  const PixelGrid grid(job.target);
  with_element(job.source.type, [&](auto element) {
    launch<GeneralGather<decltype(element)>>(queue, grid.shape(), {job, grid});
  });
}

}  // namespace subtexel::detail::gather
