#include <fmt/format.h>

#include <cmath>
#include <vector>

#include "cli/progress_bar.hpp"
#include "demo/demo.hpp"
#include "demo/priors.hpp"
#include "reion/core/atomic_file.hpp"
#include "reion/ionization/excursion_set.hpp"
#include "reion/nn/nn.hpp"
#include "reion/signal/lightcone.hpp"
#include "reion/statistics/power_spectrum.hpp"

namespace reion::demo {
namespace {

constexpr Index sample_count = 600;
constexpr Index test_count = 120;
constexpr Index training_count = sample_count - test_count;
constexpr Index cells = 32;
constexpr double length_mpc = 125;
/// Spectra are measured in cubes along the line of sight, as far as the lightcone goes.
constexpr Index chunks = 17;
constexpr Index bins = 3;
constexpr Index labels = 4;

AnyModel<float> draw_model(Index sample, RandomStream& random) {
  switch (sample % 4) {
    case 0:
      return ExcursionSet<>{.sources = draw_mass_dependent(random)};
    case 1:
      return ExcursionSet<>{.sources = draw_mass_dependent(random, 0.01),
                            .flagging = Flagging::full_sphere};
    case 2:
      return ExcursionSet<ConstantZeta>{.sources = draw_constant(random)};
    default:
      return draw_zreion(random);
  }
}

/// Draws until reionization runs its course within the lightcone. Each sample has its own density.
Lightcone<float> draw_lightcone(Index sample, const Cosmology& cosmology, Workspace& workspace) {
  RandomStream random(1, sample);
  const InitialConditions<float> initial(cosmology, Box::cube(cells, length_mpc), random(),
                                         workspace);
  while (true) {
    Lightcone<float> cone = simulate_lightcone(draw_model(sample, random), initial, {}, workspace);
    if (cone.history.milestones().delta_z()) return cone;
  }
}

void measure(const Lightcone<float>& cone, Workspace& workspace, float* spectra,
             float* milestones) {
  const Box box = Box::cube(cells, length_mpc);
  const WavenumberBins edges = WavenumberBins::logarithmic(box, bins);
  for (Index chunk = 0; chunk < chunks; ++chunk) {
    const auto cube = View<const float>(cone.brightness_mk).sliced(2, chunk * cells, cells);
    // The floor of 0.1 mK² keeps the logarithm of an ionized chunk finite.
    for (const double delta2 : power_spectrum(cube, box, edges, workspace).delta2) {
      *spectra++ = static_cast<float>(std::log10(delta2 + 0.1));
    }
  }
  for (const auto& [name, value] : cone.history.milestones().named())
    *milestones++ = static_cast<float>(value.value());
}

/// Small lightcones go one to a thread.
void make_samples(nn::Tensor& spectra, nn::Tensor& milestones, const Workspace& workspace) {
  constexpr Index batch = 60;
  const Cosmology cosmology;
  std::vector<Workspace> workspaces;
  workspaces.reserve(workspace.threads());
  for (int thread = 0; thread < workspace.threads(); ++thread) workspaces.emplace_back(1);
  const Progress progress = cli::progress_bar("  lightcones");
  for (Index first = 0; first < sample_count; first += batch) {
    workspace.parallel_for(batch, [&](Index n, int thread) {
      const Index sample = first + n;
      measure(draw_lightcone(sample, cosmology, workspaces[thread]), workspaces[thread],
              &spectra[sample * chunks * bins], &milestones[sample * labels]);
    });
    if (progress) progress(first + batch, sample_count);
  }
}

void print_errors(const nn::Tensor& milestones, const nn::Tensor& predicted) {
  fmt::print("\nRoot-mean-square error on {} lightcones that the network never saw\n\n",
             test_count);
  fmt::print("  {:14} {:>8} {:>18}\n", "", "network", "guessing the mean");
  for (Index label = 0; label < labels; ++label) {
    double mean = 0;
    for (Index i = 0; i < training_count; ++i)
      mean += milestones[i * labels + label] / double{training_count};
    double network = 0;
    double guess = 0;
    for (Index i = 0; i < test_count; ++i) {
      const double truth = milestones[(training_count + i) * labels + label];
      network += std::pow(predicted[i * labels + label] - truth, 2) / test_count;
      guess += std::pow(mean - truth, 2) / test_count;
    }
    fmt::print("  {:14} {:8.3f} {:18.3f}\n", Milestones{}.named()[label].first, std::sqrt(network),
               std::sqrt(guess));
  }
}

void write_predictions(const std::filesystem::path& path, const nn::Tensor& milestones,
                       const nn::Tensor& predicted) {
  std::string text = "model";
  for (const auto& [name, value] : Milestones{}.named())
    text += fmt::format(",{0},predicted_{0}", name);
  for (Index i = 0; i < test_count; ++i) {
    text += fmt::format("\n{}", model_names[(training_count + i) % 4]);
    for (Index label = 0; label < labels; ++label) {
      text += fmt::format(",{:.4f},{:.4f}", milestones[(training_count + i) * labels + label],
                          predicted[i * labels + label]);
    }
  }
  AtomicFile file(path);
  file.write(text + '\n');
  file.commit();
}

}  // namespace

void learn_histories(const std::filesystem::path& predictions, const Workspace& workspace) {
  fmt::print("\n{} lightcones from four models' priors: {} Mpc, {}^3 cells, z = 6 to 16\n\n",
             sample_count, length_mpc, cells);
  const Stopwatch simulating;
  nn::Tensor spectra({sample_count, chunks * bins});
  nn::Tensor milestones({sample_count, labels});
  make_samples(spectra, milestones, workspace);
  fmt::print("  simulated, and measured {} band powers of each, in {:.1f} s\n", chunks * bins,
             simulating.seconds());

  const Stopwatch learning;
  // The network is too small to gain from a second thread.
  const Workspace alone(1);
  const nn::Samples training{spectra.rows(0, training_count), milestones.rows(0, training_count)};
  nn::Model model =
      nn::standardised_model(nn::mlp({chunks * bins, 128, 128, labels}, nn::Elu{}), training);
  for (const double learning_rate : {1e-3, 1e-4}) {
    nn::train(
        model, training,
        {.epochs = 100, .batch_size = 32, .optimizer = nn::Adam{.learning_rate = learning_rate}},
        alone);
  }
  fmt::print("  trained a network on {} of them in {:.1f} s\n", training_count, learning.seconds());

  const nn::Tensor predicted =
      nn::Predictor(model, alone).predict(spectra.rows(training_count, test_count));
  print_errors(milestones, predicted);
  write_predictions(predictions, milestones, predicted);
}

}  // namespace reion::demo
