#include "cli/estimate_report.hpp"

#include <fmt/format.h>

namespace reion::cli {

std::filesystem::path find_model(const std::string& name) {
  namespace fs = std::filesystem;
  const fs::path installed =
      fs::read_symlink("/proc/self/exe").parent_path().parent_path() / "share/reion/models";
  if (fs::exists(fs::path(name) / "model.json") || fs::is_regular_file(name)) return name;
  require(fs::exists(installed / name / "model.json"), "there is no model at ", name,
          R"(. The one that comes with reion is called "igm")");
  return installed / name;
}

Report report_of(const SpectrumEmulator& model, const Observation& observation,
                 const GasEstimate& estimate) {
  const Diagnostics& chain = estimate.posterior.diagnostics;
  Report report{
      .json = {{"redshift", observation.redshift},
               {"assumptions", model.assumptions()},
               {"bands", observation.bands.size()},
               {"unconstrained", estimate.all_unconstrained()},
               {"unlike_training", estimate.unlike_training},
               {"nearest_chi_squared", estimate.nearest_chi_squared},
               {"far_share", estimate.far_share},
               {"fitted_delta2_mk2", estimate.fitted_mk2},
               {"converged", chain.converged},
               {"effective_samples", std::ranges::min(chain.effective_samples)},
               {"r_hat", std::ranges::max(chain.r_hat)},
               {"warnings", estimate.warnings()}},
      .text = fmt::format("The gas at z = {:g}, from {} bands\n{:8} {:>7} {:>16} {:>16} {:>16}\n",
                          observation.redshift, observation.bands.size(), "", "median", "68%",
                          "95%", "prior, 68%")};
  for (std::size_t i = 0; i < estimate.prior.size(); ++i) {
    const std::string& name = model.emulator().names()[i];
    const auto& [median, narrow, wide] = estimate.posterior.marginals[i];
    const std::array<double, 2>& prior = estimate.prior[i].interval_68;
    report.json["parameters"][name] = {
        {"median", median},
        {"interval_68", narrow},
        {"interval_95", wide},
        {"prior_interval_68", prior},
        {"status", estimate.unconstrained[i] ? "unconstrained" : "constrained"}};
    const auto range = [](const std::array<double, 2>& ends) {
      return fmt::format("{:.2f} to {:.2f}", ends[0], ends[1]);
    };
    report.text +=
        fmt::format("{:8} {:7.2f} {:>16} {:>16} {:>16}{}\n", name, median, range(narrow),
                    range(wide), range(prior), estimate.unconstrained[i] ? "  unconstrained" : "");
  }
  report.text +=
      "a, mu and sigma describe the bubbles' sizes, as a log-normal in r [Mpc].\nAssumes: " +
      model.assumptions() + '\n';
  for (const std::string& warning : estimate.warnings())
    report.text += "warning: " + warning + '\n';
  return report;
}

}  // namespace reion::cli
