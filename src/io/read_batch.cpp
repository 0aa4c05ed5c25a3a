// The public functions that read onto a context's device.
#include "io/batch_reader.hpp"

namespace subtexel {
namespace {

io::OnFailure naming_sources(std::span<const FileSource> sources, const OnError& on_error) {
  return [sources, &on_error](std::size_t index, const io::Failure& failure) {
    io::report(
        on_error, index,
        {failure.error.code(), fmt::format("cannot read {}: {}", io::name_of_source(sources, index),
                                           failure.error.what())});
  };
}

}  // namespace

Image read(Context& context, const FileSource& source, const ReadOptions& options) {
  return std::move(read_batch(context, {&source, 1}, options).front().value());
}

std::vector<std::optional<Image>> read_batch(Context& context, std::span<const FileSource> sources,
                                             const ReadOptions& options, const OnError& on_error) {
  std::vector<std::optional<Image>> images(sources.size());
  const io::OnFailure on_failure = naming_sources(sources, on_error);
  const auto allocate = [&](io::Arrivals arrivals) {
    for (io::Arrival& arrival : arrivals) {
      if (arrival.failure) continue;
      arrival.view = images[arrival.index].emplace(context, arrival.type, arrival.shape).view();
    }
    return nullptr;
  };
  const auto deliver = [&](io::Arrivals arrivals) {
    for (io::Arrival& arrival : arrivals) {
      if (arrival.on_host) images[arrival.index] = std::move(arrival.on_host);
      if (!arrival.failure) continue;
      images[arrival.index].reset();
      on_failure(arrival.index, *arrival.failure);
    }
  };
  io::read_files(context, sources, options, {.allocate = allocate, .deliver = deliver});
  return images;
}

void read_in_groups(Context& context, std::span<const FileSource> sources, const UseImages& use,
                    const ReadOptions& options, const OnError& on_error) {
  const io::OnFailure on_failure = naming_sources(sources, on_error);
  const auto deliver = [&](io::Arrivals arrivals) {
    std::vector<std::optional<ImageView>> views;
    for (const io::Arrival& arrival : arrivals) {
      if (arrival.failure) on_failure(arrival.index, *arrival.failure);
      views.push_back(arrival.view);
    }
    use(arrivals.front().index, views);
  };
  io::read_files(context, sources, options,
                 {.allocate = std::bind_front(io::allocate_in_workspace, std::ref(context)),
                  .deliver = deliver});
}

void preprocess(Context& context, std::span<const FileSource> sources,
                std::span<const ImageView> targets, const PreprocessOptions& options,
                const ReadOptions& reading, const OnError& on_error) {
  io::preprocess_files(context, sources, targets, options, reading,
                       naming_sources(sources, on_error));
}

}  // namespace subtexel
