#pragma once

#include "command.hpp"
#include "settings.hpp"

namespace subtexel::cli {

/// A subcommand that prints what it measures in one image, as CSV.
class Report {
 public:
  virtual ~Report() = default;

  [[nodiscard]] virtual Command::Help help() const = 0;
  virtual void declare(Options& options) = 0;
  /// Throws Error or UsageError for options that suit no image.
  void check() const;
  void print(const Settings& settings) const;

 private:
  /// See Command::takes_bands().
  [[nodiscard]] virtual bool takes_bands() const { return true; }
  /// The image is on the host, and the context is on any device.
  [[nodiscard]] virtual std::string table_for(Context& context, Image image) const = 0;
};

std::vector<std::unique_ptr<Report>> all_reports();

}  // namespace subtexel::cli
