#pragma once

/// The subcommands. Each takes its parsed arguments, and returns what to print.

#include <optional>
#include <string>
#include <vector>

#include "reion/core/workspace.hpp"
#include "reion/pipeline/json.hpp"
#include "reion/signal/redshift_space.hpp"

namespace reion::cli {

struct Report {
  Json json = Json::object();
  std::string text;
};

/// What `simulate` and `ionize` share.
struct ModelArguments {
  std::string configuration;
  std::vector<std::string> overrides;
  std::string output;
  std::string picture;
};

struct IonizeArguments : ModelArguments {
  std::string density;
  std::string velocity;
  VelocityUnit velocity_unit = VelocityUnit::mpc_per_s;
};

struct PowerArguments {
  std::string field;
  std::string cross;
  std::vector<double> box_mpc;
  std::vector<double> edges_per_mpc;
  Index bins = 15;
  bool double_precision = false;
};

[[nodiscard]] Report run_simulate(const ModelArguments& arguments, Workspace& workspace);
[[nodiscard]] Report run_ionize(const IonizeArguments& arguments, Workspace& workspace);
[[nodiscard]] Report run_power(const PowerArguments& arguments, Workspace& workspace);

}  // namespace reion::cli
