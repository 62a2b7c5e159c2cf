#include <unistd.h>

#include "cases.hpp"
#include "reion/datasets/data_set.hpp"
#include "reion/datasets/generate.hpp"
#include "reion/ionization/excursion_set.hpp"

namespace reion::bench {
namespace {

/// Central-voxel lightcones on the priors of Solt et al., with both ends of the duration inside.
DataSetPlan plan() {
  return DataSetPlan(R"({
    "box": {"cells": 64, "length_mpc": 250}, "lightcone": {}, "count": 16,
    "priors": {"model.sources.f_star10": {"log_uniform": [1e-3, 1]},
               "model.sources.alpha_star": {"uniform": [-0.5, 1]},
               "model.sources.f_esc10": {"log_uniform": [1e-3, 1]},
               "model.sources.alpha_esc": {"uniform": [-1, 0.5]},
               "model.sources.m_turn_msun": {"log_uniform": [1e8, 1e10]}},
    "accept": {"z25": [6, 16], "z75": [6, 16]}, "products": {"slices": {}}})"_json);
}

/// A path that is free at first, and removed with all it holds.
class Folder {
 public:
  Folder() { std::filesystem::remove_all(path_); }
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  Folder(Folder&&) = delete;
  Folder& operator=(Folder&&) = delete;
  ~Folder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_ =
      std::filesystem::temp_directory_path() / join("reion-bench-", ::getpid());
};

/// The accepted draws alone, with no rule, products or files.
Work bare(Workspace& workspace) {
  const Folder folder;
  generate_data_set(plan(), folder.path(), workspace);
  return [headers = DataSet(folder.path()).headers()] {
    Workspace one(1);
    const Cosmology cosmology;
    for (const SampleHeader& header : headers) {
      const auto drawn = [&](const char* key) {
        return header.parameters.at(join("model.sources.", key));
      };
      const ExcursionSet<> model{.sources = {drawn("f_star10"), drawn("alpha_star"),
                                             drawn("f_esc10"), drawn("alpha_esc"),
                                             drawn("m_turn_msun")}};
      const InitialConditions<float> initial(cosmology, box_of(64), header.density_seed, one);
      std::ignore = simulate_lightcone(model, initial, {}, one);
    }
  };
}

}  // namespace

void add_dataset_cases(Cases& all) {
  all.emplace_back("dataset_64", [](Workspace& workspace) -> Work {
    return [&] { generate_data_set(plan(), Folder().path(), workspace); };
  });
  all.emplace_back("dataset_64_bare", bare);
}

}  // namespace reion::bench
