// What the commands of the filters share.
#pragma once

#include "command_line.hpp"

namespace subtexel::cli {

class FilterCommand : public Command {
 public:
  void declare(Options& options) final;
  void check() const override;
  [[nodiscard]] Output output_for(const ImageView& input) const override;
  void run(Context& context, const Input& input, const ImageView& output) const override;

 protected:
  explicit FilterCommand(Border border) : border_(border) {}

  /// Declares --size, as a side or WIDTH,HEIGHT.
  void declare_size(Options& options, const char* help);
  [[nodiscard]] const std::optional<Window>& size() const { return size_; }
  /// Throws UsageError if there is none.
  [[nodiscard]] Window required_size() const;

  void declare_invalid(Options& options) { options.invalid(invalid_); }

  /// Filters the colours, and copies alpha unfiltered. It is for filters such as gradients, whose
  /// result would make no sense as alpha.
  void run_on_colours(Context& context, const Input& input, const ImageView& output) const;

  struct Edge {
    Border border;
    Fill fill;
    std::optional<double> invalid;
  };

 private:
  virtual void declare_own(Options& options) = 0;
  virtual void apply(Context& context, const Input& input, const ImageView& output,
                     const Edge& edge) const = 0;

  Border border_;
  Fill fill_;
  std::optional<double> invalid_;
  std::optional<Window> size_;
};

}  // namespace subtexel::cli
