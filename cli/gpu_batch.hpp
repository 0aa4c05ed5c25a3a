#pragma once

#include "file_task.hpp"
#include "progress.hpp"

namespace subtexel::cli {

/// JPEGs that one thread gathers, so that a GPU decodes, processes and encodes them together.
class GpuBatch {
 public:
  explicit GpuBatch(Progress& progress) : progress_(progress) {}

  /// Whether a task can join those that are here.
  [[nodiscard]] bool has_room_for(const FileTask& task) const;
  void add(FileTask task);

  /// Reports each task as it ends. If the GPU fails, this throws, and keeps the others.
  void run(Context& gpu);

  /// The tasks that have not ended. The batch is then empty.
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
  std::vector<std::optional<FileTask>> tasks_;  // empty where one has ended
  double pixels_ = 0;

  // Allocating GPU memory stops the other threads' work, so results lie in one piece that is kept.
  std::optional<Image> memory_;
  std::int64_t used_bytes_ = 0;
  std::vector<ImageView> results_;
  std::vector<std::size_t> result_places_;
};

}  // namespace subtexel::cli
