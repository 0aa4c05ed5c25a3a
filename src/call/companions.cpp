#include "call/companions.hpp"

#include <string>

#include "base/fail.hpp"
#include "call/checks.hpp"

namespace subtexel::detail {

void check_one_or_each(std::string_view operation, std::string_view things, std::size_t count,
                       Views sources) {
  if (count == 1 || count == sources.size()) return;
  reject("{}: {} {} were given for {} images; give one, or one for each image", operation, count,
         things, sources.size());
}

void check_companions(std::string_view operation, const ContextState& state, std::string_view role,
                      Views companions, Views sources, Views targets) {
  if (companions.empty()) return;
  check_one_or_each(operation, std::string(role) + "s", companions.size(), sources);
  for (std::size_t index = 0; index < sources.size(); ++index) {
    const ImageView& own = companions[companions.size() == 1 ? 0 : index];
    if (own.width() == sources[index].width() && own.height() == sources[index].height()) continue;
    reject("{}: the {} is {}x{} but the image is {}x{}; give them one size", operation, role,
           own.width(), own.height(), sources[index].width(), sources[index].height());
  }
  check_device(operation, state, role, companions, state.device());
  if (may_overlap(companions, targets))
    reject("{}: the output overlaps the {}; give it memory of its own", operation, role);
}

void for_each_run_with(ContextState& state, Views sources, Views targets, Views companions,
                       const std::function<void(const Run&, const Batch&)>& operation) {
  Views rest = companions;
  for_each_run(state, sources, targets, [&](const Run& run) {
    if (companions.size() <= 1)
      return operation(run, companions.empty() ? Batch{} : batch_of(companions.front()));
    const Views own = rest.first(static_cast<std::size_t>(run.source.images));
    rest = rest.subspan(own.size());
    int first = 0;
    for (const Run& even : runs_of(own, own)) {
      operation(sliced_images(run, first, even.source.images), even.source);
      first += even.source.images;
    }
  });
}

}  // namespace subtexel::detail
