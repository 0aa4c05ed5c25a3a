// preprocess() of files: each group is decoded as far as its results need, and then resized.
#include "call/geometry.hpp"
#include "call/preprocessing.hpp"
#include "io/batch_reader.hpp"
#include "subtexel/names.hpp"

namespace subtexel::io {

void preprocess_files(Context& context, std::span<const FileSource> sources,
                      std::span<const ImageView> targets, const PreprocessOptions& options,
                      ReadOptions reading, const OnFailure& on_failure) {
  using namespace detail;
  ContextState& state = ContextState::of(context);
  if (options.source != Format::rgb)
    reject("preprocess: source='{}' describes arrays; leave it out for files",
           name_of(options.source));
  if (reading.target.value_or(options.target) != options.target ||
      reading.type.value_or(Type::uint8) != Type::uint8) {
    reject("preprocess: files are read as uint8 of the target's format; give no other");
  }
  reading.target = options.target;
  reading.type = Type::uint8;
  PreprocessOptions of_group = options;
  of_group.source = options.target;
  check_preprocess(state, sources.size(), targets, options);
  const LoadAndStore conversions = conversions_for(of_group, Type::uint8);

  const auto wanted = [&](std::size_t index, Shape shape) {
    return source_under(geometry_for(shape, targets[index].shape(), options, index));
  };
  const auto deliver = [&](Arrivals arrivals) {
    std::vector<Resizing> images;
    std::vector<Batch> of_failures;
    for (const Arrival& arrival : arrivals) {
      const ImageView& target = targets[arrival.index];
      if (arrival.failure) {
        on_failure(arrival.index, *arrival.failure);
        of_failures.push_back(batch_of(target));
      } else {
        images.push_back(resizing_for({batch_of(*arrival.view)}, target, options, arrival.index));
      }
    }
    fill_areas(state, of_failures, Type::uint8, options.fill, conversions);
    if (!images.empty()) resize_images(state, images, resize_options_of(options), conversions);
  };
  read_files(context, sources, reading,
             {wanted, std::bind_front(allocate_in_workspace, std::ref(context)), deliver});
}

}  // namespace subtexel::io
