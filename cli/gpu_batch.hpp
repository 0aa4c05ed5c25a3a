#pragma once

#include "file_task.hpp"
#include "progress.hpp"

namespace subtexel::cli {

/// JPEGs that one thread gathers, so that a GPU decodes, processes and encodes them together.
class GpuBatch {
 public:
  explicit GpuBatch(Progress& progress) : progress_(progress) {}

  /// Whether the task fits within the batch's limits, and is read with the same draft and target.
  [[nodiscard]] bool has_room_for(const FileTask& task) const;
  void add(FileTask task);

  /// Runs the tasks, and reports each to the Progress as it ends. If the GPU fails, this throws,
  /// and the unfinished tasks stay for take_rest().
  void run(Context& gpu);

  /// Returns the unfinished tasks, and empties the batch.
  [[nodiscard]] std::vector<FileTask> take_rest();
  [[nodiscard]] const FileTask* first() const {
    return tasks_.empty() ? nullptr : &*tasks_.front();
  }

 private:
  void process(Context& gpu, std::size_t place, const ImageView& input);
  ImageView place_result(Context& gpu, const Command::Output& output);
  void write_results(Context& gpu);
  void fail(std::size_t place, std::string_view message);

  Progress& progress_;
  std::vector<std::optional<FileTask>> tasks_;  // A task's entry is emptied when it ends.
  double pixels_ = 0;

  // Allocating GPU memory stalls the other threads' work, so all results lie in this one block,
  // which is kept from batch to batch.
  std::optional<Image> memory_;
  std::int64_t used_bytes_ = 0;
  std::vector<ImageView> results_;
  std::vector<std::size_t> result_places_;
};

}  // namespace subtexel::cli
