// preprocess() of files: each group is decoded as far as its results need, and then resized.
#include "io/batch_reader.hpp"

namespace subtexel::io {

using namespace detail;

void preprocess_files(Context& context, std::span<const FileSource> sources, const Framer& framer,
                      const Preprocessing& preprocessing, const ReadOptions& reading,
                      const OnFailure& on_failure, bool may_write_early) {
  ContextState& state = ContextState::of(context);
  const auto wanted = [&](std::size_t index, Shape shape) {
    std::vector<Resizing> images;
    framer.frame(index, {Batch{.width = shape.width, .height = shape.height}}, images);
    Rect all = images.empty() ? Rect{0, 0, 1, 1} : source_under(images.front().geometry);
    for (const Resizing& image : images) {
      const Rect own = source_under(image.geometry);
      all = {std::min(all.left, own.left), std::min(all.top, own.top),
             std::max(all.right, own.right), std::max(all.bottom, own.bottom)};
    }
    return all;
  };
  const auto resize = [&](Arrivals arrivals) {
    std::vector<Resizing> images;
    images.reserve(arrivals.size());
    for (const Arrival& arrival : arrivals) {
      if (!arrival.failure && !arrival.was_anticipated)
        framer.frame(arrival.index, {batch_of(*arrival.view)}, images);
    }
    preprocessing.run(state, images);
  };
  const auto deliver = [&](Arrivals arrivals) {
    std::vector<Batch> of_failures;
    for (const Arrival& arrival : arrivals) {
      if (!arrival.failure) continue;
      on_failure(arrival.index, *arrival.failure);
      for (const ImageView& target : framer.targets_of(arrival.index))
        of_failures.push_back(batch_of(target));
    }
    fill_areas(state, of_failures, Type::uint8, preprocessing.resizing.fill,
               preprocessing.conversions);
    resize(arrivals);
  };
  Receiver receiver{wanted, std::bind_front(allocate_in_workspace, std::ref(context)), deliver};
  if (may_write_early) receiver.anticipate = resize;
  read_files(context, sources, reading, receiver);
}

void preprocess_files(Context& context, std::span<const FileSource> sources,
                      std::span<const ImageView> targets, const PreprocessOptions& options,
                      ReadOptions reading, const OnFailure& on_failure) {
  if (options.source != Format::rgb || options.keep_channels)
    reject("preprocess: source describes arrays; leave it out for files");
  if (reading.target.value_or(options.target) != options.target ||
      reading.type.value_or(Type::uint8) != Type::uint8) {
    reject("preprocess: files are read as uint8 of the target's format; give no other");
  }
  reading.target = options.target;
  reading.type = Type::uint8;
  const OptionsFramer framer(ContextState::of(context), sources.size(), targets, options);
  PreprocessOptions of_decoded = options;
  of_decoded.source = options.target;
  const Type result = targets.empty() ? Type::float32 : targets.front().type();
  preprocess_files(context, sources, framer, {of_decoded, Type::uint8, result}, reading,
                   on_failure);
}

}  // namespace subtexel::io
