#pragma once

/// The subcommands. Each takes its parsed arguments, and returns what to print.

#include <optional>
#include <string>
#include <vector>

#include "cli/report.hpp"
#include "reion/io/band_table.hpp"
#include "reion/nn/layer.hpp"
#include "reion/signal/redshift_space.hpp"
#include "reion/statistics/mean_free_path.hpp"
#include "reion/statistics/power_spectrum.hpp"

namespace reion::cli {

/// A configuration, and the files to write.
struct ModelArguments {
  std::optional<std::string> configuration;
  std::vector<std::string> overrides;
  std::string output;
  std::string picture;
};

struct VelocityArguments {
  std::string velocity;
  VelocityUnit velocity_unit = VelocityUnit::mpc_per_s;
};

/// A field, and what its file may not say.
struct FieldArguments {
  std::string field;
  std::vector<double> box_mpc;
  std::optional<double> redshift;
  std::optional<double> z_min;
  int line_of_sight = 2;
};

struct IonizeArguments : ModelArguments, VelocityArguments {
  std::string density;
  std::string halos;
  std::string halo_units = "msun,mpc";
};

struct PowerArguments : FieldArguments {
  std::string cross;
  std::vector<double> edges_per_mpc;
  std::vector<double> par_edges_per_mpc;
  Index bins = 15;
  bool cylindrical = false;
  std::optional<Index> chunks;
  Taper taper = Taper::none;
  bool double_precision = false;
};

enum class BubbleMethod : std::uint8_t { mean_free_path, friends_of_friends, spherical_average };

struct BubbleArguments : FieldArguments {
  std::optional<double> threshold;
  bool below = false;
  BubbleMethod method = BubbleMethod::mean_free_path;
  MeanFreePathOptions rays;
  std::optional<bool> periodic;
};

/// For a subcommand that turns one brightness into another.
struct BrightnessArguments : FieldArguments, ModelArguments {};

struct ObserveArguments : BrightnessArguments {
  std::vector<double> edges_per_mpc;
};

struct DistortArguments : BrightnessArguments, VelocityArguments {
  bool real_space = false;
};

struct DataSetArguments : ModelArguments {
  std::string shard = "0/1";
  std::string import;
};

struct TrainArguments : ModelArguments {};

struct PredictArguments : FieldArguments {
  /// The model, unless there is a network, and then the input.
  std::vector<std::string> paths;
  std::string network;
  std::string weights;
  std::string output;
  bool observed = false;
  nn::Precision precision = nn::Precision::fp32;
};

struct InferArguments {
  std::string model;
  std::string observation;
  double redshift = 0;
  std::optional<io::WavenumberUnit> k_units;
  std::string covariance;
  std::string window;
  std::string chain;
  Index samples = 2000;
  std::uint64_t seed = 1;
};

[[nodiscard]] Report run_simulate(const ModelArguments& arguments, Workspace& workspace);
[[nodiscard]] Report run_ionize(const IonizeArguments& arguments, Workspace& workspace);
[[nodiscard]] Report run_power(const PowerArguments& arguments, Workspace& workspace);
[[nodiscard]] Report run_bubbles(const BubbleArguments& arguments, Workspace& workspace);
[[nodiscard]] Report run_distort(const DistortArguments& arguments, Workspace& workspace);
[[nodiscard]] Report run_observe(const ObserveArguments& arguments, Workspace& workspace);
[[nodiscard]] Report run_dataset(const DataSetArguments& arguments, Workspace& workspace);
[[nodiscard]] Report run_train(const TrainArguments& arguments, Workspace& workspace);
[[nodiscard]] Report run_predict(const PredictArguments& arguments, Workspace& workspace);
[[nodiscard]] Report run_infer(const InferArguments& arguments, Workspace& workspace);
[[nodiscard]] Json describe_data_set(const std::string& path);
[[nodiscard]] Report run_info(const std::string& path, Workspace& workspace);

}  // namespace reion::cli
