// Reads any number of files onto a device, in groups of bounded size.
#pragma once

#include <memory>

#include "call/preprocessing.hpp"
#include "io/failure.hpp"
#include "runtime/context_state.hpp"

namespace subtexel::io {

/// The result of reading one file: its pixels, or its failure.
struct Arrival {
  std::size_t index = 0;
  std::optional<Failure> failure;
  Type type = Type::uint8;
  Shape shape;
  std::optional<ImageView> view;  ///< on the context's device
  /// With a CPU context this owns the pixels of `view`. The receiver may move from it.
  std::optional<Image> on_host;
  /// Whether Receiver::anticipate has already seen this file's final pixels.
  bool was_anticipated = false;
};

using Arrivals = std::span<Arrival>;

struct Receiver {
  /// Returns the part of a file's upright image that is needed. Pixels outside it may stay
  /// undefined. If this is not set, the whole image is read. Any thread may call it.
  std::function<Rect(std::size_t index, Shape shape)> wanted = {};
  /// Sets `view` to GPU memory with packed pixels in each arrival that has no failure yet. The
  /// returned owner is kept until the group has been delivered. A CPU context never calls this.
  std::function<std::shared_ptr<void>(Arrivals)> allocate;
  /// Gets each group, in order. On a GPU, the pixels are there in stream order.
  std::function<void(Arrivals)> deliver;
  /// If set, this gets the last group before `deliver` does, so that it can queue work while the
  /// GPU is still decoding. A file that the GPU then refuses has undefined pixels here, and reaches
  /// `deliver` with `was_anticipated` false.
  std::function<void(Arrivals)> anticipate = {};
};

/// A Receiver::allocate that takes the context's working memory.
std::shared_ptr<void> allocate_in_workspace(Context& context, Arrivals arrivals);

void read_files(Context& context, std::span<const FileSource> sources, const ReadOptions& options,
                const Receiver& receiver);

using OnFailure = std::function<void(std::size_t index, const Failure& failure)>;

/// Reads and preprocesses files. `reading` must give the 8-bit pixels that `preprocessing` expects.
/// With `may_write_early`, the last group's targets are written before all failures are known,
/// which saves time. Set it only if the targets are discarded when `on_failure` throws.
void preprocess_files(Context& context, std::span<const FileSource> sources,
                      const detail::Framer& framer, const detail::Preprocessing& preprocessing,
                      const ReadOptions& reading, const OnFailure& on_failure,
                      bool may_write_early = false);

/// See preprocess() of files.
void preprocess_files(Context& context, std::span<const FileSource> sources,
                      std::span<const ImageView> targets, const PreprocessOptions& options,
                      ReadOptions reading, const OnFailure& on_failure);

}  // namespace subtexel::io
