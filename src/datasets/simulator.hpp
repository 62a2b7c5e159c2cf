#pragma once

#include <memory>
#include <optional>
#include <string>

#include "reion/datasets/plan.hpp"

namespace reion {

/// Makes a plan's samples, one at a time. Draws that share a density share the work on it.
class Simulator {
 public:
  /// Both must outlive it. Products are measured on `host`, which is `workspace` unless that is on
  /// a GPU.
  Simulator(const DataSetPlan& plan, Workspace& workspace, Workspace& host)
      : plan_(plan), workspace_(workspace), host_(host) {}

  [[nodiscard]] Sample make(Index index);

  /// Refuses, before any work, a plan that no draw could satisfy.
  static void check(const DataSetPlan& plan, const Workspace& workspace);

  /// The memory that one takes.
  [[nodiscard]] static double bytes(const DataSetPlan& plan);

 private:
  /// A density field, and its last snapshot.
  class Universe {
   public:
    const InitialConditions<float>& initial(const Configuration& configuration, const Box& box,
                                            std::uint64_t seed, Workspace& workspace);
    /// After `initial`.
    Coeval<float> coeval(const AnyModel<float>& model, const CoevalOptions& options,
                         bool with_density, Workspace& workspace);

   private:
    Json key_;
    std::optional<InitialConditions<float>> initial_;
    std::optional<ScratchField<float>> density_;
    std::unique_ptr<Snapshot<float>> snapshot_;
  };

  /// Each returns why the draw is rejected, or nothing.
  [[nodiscard]] std::string try_small_box(const Configuration& configuration,
                                          std::uint64_t density_seed);
  [[nodiscard]] std::string try_whole(const Configuration& configuration, Sample& sample);
  [[nodiscard]] std::string finish(const Sky& sky, const Configuration& configuration,
                                   Sample& sample) const;

  const DataSetPlan& plan_;
  Workspace& workspace_;
  Workspace& host_;
  Universe whole_;
  Universe small_;
};

}  // namespace reion
