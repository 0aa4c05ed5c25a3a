#pragma once

#include "engines/stereo/job.hpp"
#include "runtime/scratch.hpp"

namespace subtexel::detail::matching {

/// One pair's planes, and the run of the stages over them.
class Matcher {
 public:
  Matcher(ContextState& state, const MatchJob& job);

  void run(const SieveStep& sieve) const;

  [[nodiscard]] const MatchJob& job() const { return job_; }

 private:
  ContextState& state_;
  MatchJob job_;
  Workspace workspace_;
};

}  // namespace subtexel::detail::matching
