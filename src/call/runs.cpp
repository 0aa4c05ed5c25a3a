#include "call/runs.hpp"

#include <algorithm>
#include <deque>

#include "engines/pointwise/job.hpp"
#include "runtime/scratch.hpp"

namespace subtexel::detail {
namespace {

bool continues(Views views, std::size_t first, std::size_t next) {
  const ImageView& head = views[first];
  const ImageView& view = views[next];
  return view.type() == head.type() && view.shape() == head.shape() &&
         view.strides() == head.strides() && view.device() == head.device() &&
         address_of(view) - address_of(views[next - 1]) ==
             address_of(views[first + 1]) - address_of(head);
}

Batch batch_over(Views views) {
  Batch batch = batch_of(views.front());
  batch.images = static_cast<int>(views.size());
  if (views.size() > 1) batch.image_stride = address_of(views[1]) - address_of(views[0]);
  return batch;
}

}  // namespace

std::vector<Run> runs_of(Views sources, Views targets) {
  constexpr std::size_t kMaxImages = 1 << 24;
  std::vector<Run> runs;
  for (std::size_t first = 0, end = 0; first < sources.size(); first = end) {
    const std::size_t limit = std::min(sources.size(), first + kMaxImages);
    end = first + 1;
    while (end < limit && continues(sources, first, end) && continues(targets, first, end)) ++end;
    runs.push_back({batch_over(sources.subspan(first, end - first)),
                    batch_over(targets.subspan(first, end - first))});
  }
  return runs;
}

void run_through_temporaries(ContextState& state, Runs runs,
                             const std::function<void(Runs)>& operation) {
  std::deque<Temporary> results;
  std::vector<Run> diverted;
  for (const Run& run : runs)
    diverted.push_back({run.source, results.emplace_back(state, run.target).batch()});
  operation(diverted);
  for (std::size_t index = 0; index < runs.size(); ++index)
    run_job(state, ConvertJob{results[index].batch(), runs[index].target});
}

}  // namespace subtexel::detail
