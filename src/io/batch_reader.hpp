// Reads any number of files onto a device, in groups of bounded size.
#pragma once

#include <memory>

#include "call/preprocessing.hpp"
#include "io/failure.hpp"
#include "runtime/context_state.hpp"

namespace subtexel::io {

/// What has become of one file.
struct Arrival {
  std::size_t index = 0;
  std::optional<Failure> failure;
  Type type = Type::uint8;
  Shape shape;
  std::optional<ImageView> view;  ///< on the context's device
  std::optional<Image> on_host;   ///< owns the view of a CPU context, and may be taken
  bool was_anticipated = false;   ///< with the pixels that it has now
};

using Arrivals = std::span<Arrival>;

struct Receiver {
  /// The part of a file's result that is needed; by default all of it. Any thread may call this.
  std::function<Rect(std::size_t index, Shape shape)> wanted = {};
  /// On a GPU, gives a view with packed pixels to each arrival that has no failure yet. What it
  /// returns is kept until they have been delivered.
  std::function<std::shared_ptr<void>(Arrivals)> allocate;
  /// Gets each group, in order. On a GPU, the pixels are there in stream order.
  std::function<void(Arrivals)> deliver;
  /// Gets the last group earlier too, while a GPU decodes it and the host would only wait. The
  /// pixels of a file that the GPU then refuses are undefined here.
  std::function<void(Arrivals)> anticipate = {};
};

/// A Receiver::allocate that takes the context's working memory.
std::shared_ptr<void> allocate_in_workspace(Context& context, Arrivals arrivals);

void read_files(Context& context, std::span<const FileSource> sources, const ReadOptions& options,
                const Receiver& receiver);

using OnFailure = std::function<void(std::size_t index, const Failure& failure)>;

/// `reading` gives the 8-bit pixels that `preprocessing` takes. `may_write_early` saves time, for
/// targets that nobody looks at if `on_failure` throws.
void preprocess_files(Context& context, std::span<const FileSource> sources,
                      const detail::Framer& framer, const detail::Preprocessing& preprocessing,
                      const ReadOptions& reading, const OnFailure& on_failure,
                      bool may_write_early = false);

/// See preprocess() of files.
void preprocess_files(Context& context, std::span<const FileSource> sources,
                      std::span<const ImageView> targets, const PreprocessOptions& options,
                      ReadOptions reading, const OnFailure& on_failure);

}  // namespace subtexel::io
