// One file's way from its input to its output.
#pragma once

#include <fmt/core.h>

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

  /// What a GPU would save by decoding too. Empty if it cannot.
  [[nodiscard]] std::optional<Workload> whole_workload() const;

  [[nodiscard]] const Job& job() const { return job_; }
  [[nodiscard]] io::ByteSpan file() const { return file_; }
  [[nodiscard]] const ReadOptions& reading() const { return reading_; }
  [[nodiscard]] double pixels() const { return double(header_.shape.width) * header_.shape.height; }
  [[nodiscard]] WriteOptions writing(Type type) const;
  void make_folder() const;
  /// Once a result of that type is written, warns of what it lacks, and of what has been collected.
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
  const io::FileFormat* format_;  // of the output
  int extra_bands_ = 0;           // of the image that the command gets
};

}  // namespace subtexel::cli
