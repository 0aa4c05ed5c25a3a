#pragma once

#include <initializer_list>
#include <span>
#include <vector>

namespace subtexel {

/// A colour in the image's own units: one value for all channels, or one for each. Operations use
/// it for padding and for Border::constant. A value outside an integer image's range is refused,
/// except by sample() and the samplers, whose results are floats.
class Fill {
 public:
  Fill(double value = 0) : value_(value) {}
  Fill(std::initializer_list<double> values) : values_(values) {}
  explicit Fill(std::span<const double> values) : values_(values.begin(), values.end()) {}

  [[nodiscard]] std::span<const double> values() const {
    return values_.empty() ? std::span<const double>(&value_, 1) : std::span(values_);
  }

 private:
  double value_ = 0;
  std::vector<double> values_;
};

}  // namespace subtexel
