// Reads one input file, runs the command on it, and writes the output file.
#pragma once

#include <fmt/format.h>

#include "command.hpp"
#include "device_choice.hpp"
#include "io/file.hpp"
#include "jobs.hpp"

namespace subtexel::cli {

class FileTask {
 public:
  /// Loads the file and reads its header. `remaining` counts this thread's files, this one
  /// included.
  FileTask(const Command& command, const Settings& settings, const Job& job, bool into_folder,
           std::size_t remaining);

  /// Decodes and encodes on the CPU, and runs the command where `devices` says.
  void run(DeviceChoice& devices) const;

  /// The workload if a GPU decodes the file as well as running the command. It is nullopt if this
  /// task cannot take that path.
  [[nodiscard]] std::optional<Workload> whole_workload() const;

  [[nodiscard]] const Job& job() const { return job_; }
  [[nodiscard]] io::ByteSpan file() const { return file_; }
  [[nodiscard]] const ReadOptions& reading() const { return reading_; }
  [[nodiscard]] double pixels() const { return double(header_.shape.width) * header_.shape.height; }
  [[nodiscard]] WriteOptions writing(Type type) const;
  void make_folder() const;
  /// Call this after writing a result of `type`. It issues `warnings`, and warns of what the result
  /// lacks of its input, with both files' names in front.
  void say_losses(Type type, io::Warnings warnings = {}) const;

  /// Calls step(command) with the command that suits the decoded image, which may be a draft.
  template <class Step>
  void with_command(Shape decoded, const Step& step) const {
    naming_input([&] {
      const std::unique_ptr<Command> adapted = command_.for_draft(header_, decoded);
      step(adapted ? *adapted : command_);
    });
  }

 private:
  // The errors of reading and writing name their file; those of a command do not.
  template <class Step>
  void naming_input(const Step& step) const try {
    step();
  } catch (const Error& error) {
    throw Error(error.code(), fmt::format("'{}': {}", job_.input.string(), error.what()));
  }

  [[nodiscard]] io::FileHeader header_with(Palette palette) const;
  [[nodiscard]] bool needs_profile() const {
    return reading_.color == Color::srgb && !header_.icc_profile.empty();
  }
  void choose_palette();
  void choose_channels();
  [[nodiscard]] Image result(DeviceChoice& devices) const;
  void store(const Image& image) const;

  const Command& command_;
  const Settings& settings_;
  const Job& job_;
  bool into_folder_;
  std::size_t remaining_;
  io::Bytes file_;
  ReadOptions reading_;
  io::FileHeader header_;
  const io::FileFormat* format_;  // The output's format.
  int extra_bands_ = 0;           // The extra bands of the image that the command gets.
};

}  // namespace subtexel::cli
