#include "cli/estimate_report.hpp"
#include "cli/inputs.hpp"
#include "reion/core/atomic_file.hpp"
#include "reion/io/chain_files.hpp"
#include "reion/learning/batch_file.hpp"

namespace reion::cli {
namespace {

/// Empty if no file is named.
std::vector<double> read_square(const std::string& path, Index bands) {
  if (path.empty()) return {};
  const nn::Tensor matrix = read_batch(path);
  require(matrix.shape() == nn::Extents{bands, bands}, path, " has shape ", matrix.shape(),
          ", but needs a row and a column for each of the ", bands, " bands");
  return {matrix.begin(), matrix.end()};
}

}  // namespace

Report run_infer(const InferArguments& arguments, Workspace& workspace) {
  workspace.require_cpu("inference");
  const SpectrumEmulator model{Emulator(find_model(arguments.model))};
  Observation observation{
      .bands = io::read_band_table(arguments.observation, model.h(), arguments.k_units),
      .redshift = arguments.redshift};
  observation.covariance = read_square(arguments.covariance, std::ssize(observation.bands));
  observation.window = read_square(arguments.window, std::ssize(observation.bands));
  if (!arguments.chain.empty()) {
    require_writable(arguments.chain + ".txt");
    for (const std::string& input :
         {arguments.observation, arguments.covariance, arguments.window}) {
      std::error_code absent;
      require(!std::filesystem::equivalent(input, arguments.chain + ".txt", absent),
              "the chain would replace the input ", input);
    }
  }
  const GasEstimate estimate =
      model.infer(observation, {.effective_samples = arguments.samples, .seed = arguments.seed});
  if (!arguments.chain.empty()) io::write_chain(arguments.chain, estimate.posterior.chain);
  return report_of(model, observation, estimate);
}

}  // namespace reion::cli
