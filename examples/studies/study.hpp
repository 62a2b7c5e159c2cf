#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>

#include "reion/datasets/data_set.hpp"
#include "reion/datasets/plan.hpp"

namespace reion::study {

enum class Scale : std::uint8_t { smoke, usual, paper };
inline constexpr std::array scale_names{"smoke", "default", "paper"};

/// What every study has: its scale, the folder that lets it resume, and its results.
class Study {
 public:
  Study(Scale scale, const std::filesystem::path& folder, Workspace& workspace);

  [[nodiscard]] Workspace& workspace() const { return *workspace_; }
  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }
  /// One of the files in examples/studies.
  [[nodiscard]] static std::filesystem::path source(const std::string& name);

  template <class T>
  [[nodiscard]] T by_scale(const T& smoke, const T& usual, const T& paper) const {
    return std::array{smoke, usual, paper}[static_cast<std::size_t>(scale_)];
  }

  /// Makes whatever the set lacks.
  [[nodiscard]] DataSet data_set(const std::string& name, const Json& plan) const;
  /// Runs `work`, and adds its processor time to that kept under `stage`, over all runs in this
  /// folder.
  void timed(const std::string& stage, const std::function<void()>& work) const;
  [[nodiscard]] double cpu_seconds(const std::string& stage) const;
  /// The result of `work`, which is kept in the folder and so made only once.
  [[nodiscard]] Json once(const std::string& name, const std::function<Json()>& work) const;

  /// Writes the results, to docs/results unless the scale is smoke, and prints what draw.py needs.
  void finish(const std::string& name, Json results, const Json& figures) const;

 private:
  Scale scale_;
  std::filesystem::path folder_;
  Workspace* workspace_;
};

void run_diversity(const Study& study);
void run_robust(const Study& study);
void run_igm(const Study& study);
void run_shipped_model(const Study& study);

}  // namespace reion::study
