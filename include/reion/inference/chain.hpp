#pragma once

#include <span>
#include <string>
#include <vector>

#include "reion/core/types.hpp"

namespace reion {

/// What became of a chain's proposals. The rest were rejected.
struct ProposalCounts {
  Index accepted = 0;
  /// The posterior threw, or gave NaN or +∞.
  Index failed = 0;

  friend bool operator==(const ProposalCounts&, const ProposalCounts&) = default;
};

/// The path of an ensemble of walkers: all that is needed to use it, or to go on with it.
class Chain {
 public:
  /// A chain of no steps. `start` is walkers × dimensions, and everything must be finite. So that
  /// GetDist can read them, the names must differ and hold no spaces, * or ?.
  Chain(std::vector<std::string> names, std::span<const double> start,
        std::span<const double> log_posterior);

  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  [[nodiscard]] Index dimensions() const { return std::ssize(names_); }
  [[nodiscard]] Index walkers() const { return walkers_; }
  [[nodiscard]] Index steps() const { return std::ssize(log_posteriors_) / walkers_ - 1; }
  [[nodiscard]] Index accepted() const { return counts_.accepted; }
  [[nodiscard]] Index failed() const { return counts_.failed; }

  /// Walkers × dimensions, after `step` steps: 0 is the start. `append` invalidates these views.
  [[nodiscard]] std::span<const double> positions(Index step) const;
  [[nodiscard]] std::span<const double> log_posteriors(Index step) const;

  /// One parameter after each step but the first `burn_in`: (steps - burn_in) × walkers.
  [[nodiscard]] std::vector<double> samples(Index parameter, Index burn_in) const;

  /// Adds a step, from memory that is not the chain's own.
  void append(std::span<const double> positions, std::span<const double> log_posterior,
              ProposalCounts counts = {});

  friend bool operator==(const Chain&, const Chain&) = default;

 private:
  void require_step(std::string_view name, Index step) const;

  std::vector<std::string> names_;
  Index walkers_;
  std::vector<double> positions_;
  std::vector<double> log_posteriors_;
  ProposalCounts counts_;
};

}  // namespace reion
