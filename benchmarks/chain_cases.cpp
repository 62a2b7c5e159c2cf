/// The posterior of chain_case.json, which peers/chain_case.py reads too and describes.

#include "cases.hpp"

#if REION_WITH_NN
#include <cmath>
#include <iostream>

#include "reion/core/json.hpp"
#include "reion/inference/likelihood.hpp"
#include "reion/inference/sampler.hpp"
#include "reion/nn/mlp.hpp"
#include "reion/nn/predictor.hpp"

namespace reion::bench {
namespace {

using Doubles = std::vector<double>;

/// He's scale lets the inputs reach the outputs, so that the data constrain the parameters.
nn::Model seeded_model(const Json& setup) {
  const auto widths = setup.at("widths").get<std::vector<Index>>();
  nn::Model model{nn::mlp(widths)};
  for (std::size_t i = 0; i < model.network.parameters().size(); ++i) {
    RandomStream random(setup.at("seed"), i);
    const double bound = std::sqrt(6 / static_cast<double>(widths[i / 2]));
    for (float& value : model.network.parameter(i))
      value = static_cast<float>(random.uniform(-bound, bound));
  }
  return model;
}

/// The bands of each point (a, μ, σ, x_HII).
class Emulator {
 public:
  Emulator(const Json& setup, const Workspace& workspace)
      : model_(seeded_model(setup)),
        predictor_(model_, workspace),
        ln_r_max_(setup.at("ln_r_max")),
        x_hii_gain_(setup.at("x_hii_gain")) {}

  Doubles operator()(std::span<const double> points) {
    const Index count = std::ssize(points) / 4;
    const Index bins = model_.network.input_shape()[0] - 1;
    const float step = ln_r_max_ / static_cast<float>(bins - 1);
    inputs_.resize({count, bins + 1});
    for (Index k = 0; k < count; ++k) {
      const auto parameter = [&](Index i) { return static_cast<float>(points[4 * k + i]); };
      float* const row = inputs_.data() + k * (bins + 1);
      for (Index bin = 0; bin < bins; ++bin) {
        const float offset = (step * static_cast<float>(bin) - parameter(1)) / parameter(2);
        row[bin] = parameter(0) * std::exp(-offset * offset / 2);
      }
      row[bins] = x_hii_gain_ * (parameter(3) - 0.5F);
    }
    Doubles bands;
    for (const float exponent : predictor_.predict(inputs_))
      bands.push_back(std::pow(10.0F, exponent));
    return bands;
  }

 private:
  nn::Model model_;
  nn::Predictor predictor_;
  float ln_r_max_;
  float x_hii_gain_;
  nn::Tensor inputs_;
};

/// Seconds per 1000 effective samples. Every repeat makes the same chain, so the best of them is
/// the quickest and not the luckiest.
Doubles time_chains(const Workspace& workspace) {
  const Json setup = read_json(REION_BENCHMARKS "/chain_case.json");
  const auto truth = setup.at("truth").get<Doubles>();
  Emulator emulator(setup, workspace);
  Measurements data{.values = setup.at("bands")};
  const Doubles at_truth = emulator(truth);
  for (std::size_t i = 0; i < data.values.size(); ++i) {
    require(std::abs(at_truth.at(i) / data.values[i] - 1) < 1e-3,
            "the network does not give the bands of chain_case.json");
    data.errors.push_back(setup.at("relative_error").get<double>() * data.values[i]);
  }
  const GaussianLikelihood likelihood(data);
  std::vector<Prior> priors;
  priors.reserve(truth.size());
  for (std::size_t i = 0; i < truth.size(); ++i)
    priors.push_back(Prior::uniform(setup.at("low").at(i), setup.at("high").at(i)));
  const auto posterior =
      with_priors(priors, [&](std::span<const double> points, std::span<double> values) {
        const Doubles bands = emulator(points);
        const std::size_t size = data.values.size();
        for (std::size_t k = 0; k < values.size(); ++k)
          values[k] = likelihood(std::span(bands).subspan(k * size, size));
      });

  const std::uint64_t seed = setup.at("seed");
  const double spread = setup.at("start_spread");
  RandomStream random(seed, 2 * setup.at("widths").size());
  Doubles start;
  for (Index walker = 0; walker < setup.at("walkers"); ++walker) {
    for (const double centre : truth) start.push_back(centre + random.uniform(-spread, spread));
  }
  Chain burnt_in = start_chain(setup.at("names"), start, posterior);
  advance(burnt_in, posterior, {.steps = setup.at("burn_in"), .seed = seed});

  Chain chain = burnt_in;
  const auto run = [&] {
    chain = burnt_in;
    advance(chain, posterior, {.steps = setup.at("steps"), .seed = seed});
  };
  Doubles seconds = time_calls(run, 2, case_seconds);
  require(chain.failed() == 0, chain.failed(), " proposals failed");
  double longest = 0;
  for (Index i = 0; i < chain.dimensions(); ++i) {
    longest = std::max(longest,
                       autocorrelation_time(chain.samples(i, burnt_in.steps()), chain.walkers()));
  }
  std::cerr << "  autocorrelation time: " << longest << " steps\n";
  const auto samples = static_cast<double>((chain.steps() - burnt_in.steps()) * chain.walkers());
  for (double& repeat : seconds) repeat *= 1000 * longest / samples;
  return seconds;
}

}  // namespace

void add_chain_cases(Cases& all) {
  all.emplace_back("chain", [](Workspace& workspace) {
    return SelfTimed{[&workspace] { return time_chains(workspace); }};
  });
}

}  // namespace reion::bench
#endif
