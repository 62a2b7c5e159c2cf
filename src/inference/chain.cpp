#include "reion/inference/chain.hpp"

#include <algorithm>
#include <cmath>

#include "reion/core/error.hpp"

namespace reion {

Chain::Chain(std::vector<std::string> names, std::span<const double> start,
             std::span<const double> log_posterior)
    : names_(std::move(names)), walkers_(std::ssize(log_posterior)) {
  require(!names_.empty() && walkers_ > 0, "a chain needs at least one parameter and one walker");
  for (const std::string& name : names_) {
    require(!name.empty() && name.find_first_of(" \t\n\v\f\r*?") == std::string::npos,
            "the parameter name \"", name, "\" must not be empty, or hold a space, * or ?");
    require(std::ranges::count(names_, name) == 1, "two parameters are named ", name);
  }
  append(start, log_posterior);
}

void Chain::require_step(std::string_view name, Index step) const {
  require(step >= 0 && step <= steps(), name, " is ", step, ", but must lie between 0 and ",
          steps());
}

std::span<const double> Chain::positions(Index step) const {
  require_step("the step", step);
  return std::span(positions_).subspan(step * walkers_ * dimensions(), walkers_ * dimensions());
}

std::span<const double> Chain::log_posteriors(Index step) const {
  require_step("the step", step);
  return std::span(log_posteriors_).subspan(step * walkers_, walkers_);
}

std::vector<double> Chain::samples(Index parameter, Index burn_in) const {
  require(parameter >= 0 && parameter < dimensions(), "the parameter is ", parameter,
          ", but must lie between 0 and ", dimensions() - 1);
  require_step("burn_in", burn_in);
  std::vector<double> values((steps() - burn_in) * walkers_);
  const Index first = (burn_in + 1) * walkers_;
  for (Index i = 0; i < std::ssize(values); ++i)
    values[i] = positions_[(first + i) * dimensions() + parameter];
  return values;
}

void Chain::append(std::span<const double> positions, std::span<const double> log_posterior,
                   ProposalCounts counts) {
  require(std::ssize(log_posterior) == walkers_ && std::ssize(positions) == walkers_ * dimensions(),
          "a step has ", positions.size(), " coordinates and ", log_posterior.size(),
          " log posteriors, but the chain has ", walkers_, " walkers in ", dimensions(),
          " dimensions");
  for (Index walker = 0; walker < walkers_; ++walker) {
    for (Index i = 0; i < dimensions(); ++i) {
      const double value = positions[walker * dimensions() + i];
      require(std::isfinite(value), names_[i], " of walker ", walker, " is ", value,
              ", but must be finite");
    }
    require(std::isfinite(log_posterior[walker]), "the log posterior of walker ", walker, " is ",
            log_posterior[walker], ", but must be finite");
  }
  // `steps` counts the log posteriors, so they come last, and this drops a step that was half
  // added.
  positions_.resize(log_posteriors_.size() * names_.size());
  positions_.insert(positions_.end(), positions.begin(), positions.end());
  log_posteriors_.insert(log_posteriors_.end(), log_posterior.begin(), log_posterior.end());
  counts_.accepted += counts.accepted;
  counts_.failed += counts.failed;
}

}  // namespace reion
