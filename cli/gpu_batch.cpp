#include "gpu_batch.hpp"

#include <utility>

#include "base/integers.hpp"
#include "interrupts.hpp"

namespace subtexel::cli {

bool GpuBatch::has_room_for(const FileTask& task) const {
  constexpr std::size_t kMostFiles = 64;
  constexpr double kMostPixels = 32e6;
  if (tasks_.empty()) return true;
  const ReadOptions& reading = first()->reading();
  return tasks_.size() < kMostFiles && pixels_ + task.pixels() <= kMostPixels &&
         task.reading().draft == reading.draft && task.reading().target == reading.target;
}

void GpuBatch::add(FileTask task) {
  pixels_ += task.pixels();
  tasks_.emplace_back(std::move(task));
}

void GpuBatch::run(Context& gpu) {
  std::vector<FileSource> sources;
  sources.reserve(tasks_.size());
  for (const std::optional<FileTask>& task : tasks_) sources.emplace_back(task->file());
  // A file that fails here stays in the batch, and is read again on the CPU, which reports the
  // error with the file's name or recovers the file with a warning.
  ReadOptions reading = first()->reading();
  reading.damaged = Damaged::refuse;
  read_in_groups(
      gpu, sources,
      [&](std::size_t first_place, std::span<const std::optional<ImageView>> images) {
        for (std::size_t index = 0; index < images.size(); ++index) {
          if (images[index]) process(gpu, first_place + index, *images[index]);
        }
      },
      reading, [](std::size_t /*place*/, const Error& /*error*/) {});
  write_results(gpu);
}

std::vector<FileTask> GpuBatch::take_rest() {
  std::vector<FileTask> rest;
  for (std::optional<FileTask>& task : std::exchange(tasks_, {})) {
    if (task) rest.push_back(std::move(*task));
  }
  pixels_ = 0;
  used_bytes_ = 0;
  results_.clear();
  result_places_.clear();
  return rest;
}

void GpuBatch::process(Context& gpu, std::size_t place, const ImageView& input) try {
  tasks_[place]->with_command(input.shape(), [&](const Command& command) {
    const ImageView result = place_result(gpu, command.output_for(input));
    command.run(gpu, input, result);
    tasks_[place]->make_folder();
    results_.push_back(result);
    result_places_.push_back(place);
  });
} catch (const Error& error) {
  if (is_fault_of_gpu(error)) throw;
  fail(place, error.what());
} catch (const std::filesystem::filesystem_error& error) {
  fail(place, error.what());
}

ImageView GpuBatch::place_result(Context& gpu, const Command::Output& output) {
  // The block is allocated as a uint8 Image with rows of 1 MiB. Such rows need no padding, so its
  // bytes are contiguous.
  constexpr std::int64_t kRowBytes = 1 << 20;
  constexpr std::int64_t kLeastRows = 32;
  constexpr std::int64_t kAlignment = 512;
  const auto [type, shape] = output;
  const std::int64_t pitch =
      detail::round_up(std::int64_t{shape.width} * shape.channels * size_of(type), 32);
  const std::int64_t bytes = detail::round_up(pitch * shape.height, kAlignment);
  const std::int64_t room = memory_ ? memory_->view().height() * kRowBytes : 0;
  if (used_bytes_ + bytes > room) write_results(gpu);
  if (bytes > room) {
    const auto rows = std::clamp<std::int64_t>(bytes / kRowBytes + 1, kLeastRows, kMaxSide);
    memory_.emplace(gpu, Type::uint8, Shape{kRowBytes, static_cast<int>(rows)});
  }
  std::byte* first = static_cast<std::byte*>(memory_->view().data()) + used_bytes_;
  used_bytes_ += bytes;
  return ImageView::interleaved(first, type, shape, pitch).on(gpu.device());
}

void GpuBatch::write_results(Context& gpu) {
  std::vector<std::filesystem::path> paths;
  std::vector<WriteOptions> options;
  for (std::size_t index = 0; index < results_.size(); ++index) {
    const FileTask& task = *tasks_[result_places_[index]];
    paths.push_back(task.job().output);
    options.push_back(task.writing(results_[index].type()));
  }
  const auto held = hold_interrupts();
  write(gpu, paths, results_, options,
        [&](std::size_t index, const Error& error) { fail(result_places_[index], error.what()); });
  for (std::size_t index = 0; index < results_.size(); ++index) {
    std::optional<FileTask>& task = tasks_[result_places_[index]];
    if (!task) continue;
    task->say_losses(results_[index].type());
    progress_.succeed();
    task.reset();
  }
  result_places_.clear();
  results_.clear();
  used_bytes_ = 0;
}

void GpuBatch::fail(std::size_t place, std::string_view message) {
  progress_.fail(message);
  tasks_[place].reset();
}

}  // namespace subtexel::cli
