#pragma once

#include "engines/stereo/job.hpp"
#include "runtime/placer.hpp"

namespace subtexel::detail::matching {

/// One pair's planes, and the run of the stages over them. The arguments have been checked.
class Matcher {
 public:
  Matcher(ContextState& state, const ImageView& left, const ImageView& right,
          const ImageView& disparity, const stereo::MatchOptions& options);

  void run() const;

  [[nodiscard]] const MatchJob& job() const { return job_; }

 private:
  ContextState& state_;
  MatchJob job_;
  Workspace workspace_;
};

}  // namespace subtexel::detail::matching
