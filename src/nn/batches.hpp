#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "nn/sample_kernels.hpp"
#include "reion/nn/augmentation.hpp"
#include "reion/nn/evaluator.hpp"
#include "reion/nn/samples.hpp"

namespace reion::nn {

/// Turns samples into the batches that a network sees: read, augmented and scaled. Its memory is
/// that of one batch, whichever source fills it.
class Batches {
 public:
  struct Request {
    std::string_view name;  ///< As in "training".
    const SampleSource& source;
    std::span<const Index> rows;
    /// Nothing is augmented in inference.
    Mode mode = Mode::inference;
    std::uint64_t augmentation_seed = 0;
    std::uint64_t dropout_seed = 0;
  };

  /// Refuses scalings or an augmentation that do not fit the shapes of `samples`.
  Batches(const SampleSource& samples, Scaling input_scaling, Scaling target_scaling,
          const Augmentation& augmentation, const Workspace& workspace);

  /// Loads a batch and returns the network's outputs.
  ConstView forward(const Request& request, Evaluator& evaluator);
  /// Those of the last batch.
  [[nodiscard]] ConstView targets() const { return targets_.batch; }

 private:
  /// The inputs or the targets.
  struct Side {
    Side(std::string_view name, const Extents& sample_shape, Scaling sample_scaling);

    /// Copies a sample into the batch, through `symmetry` if there is one and this side moves.
    void place(const float* from, Index slot, const Symmetry* symmetry, bool with_scaling);
    [[nodiscard]] MutableView sample(Tensor& of, Index slot) const {
      return {of.data() + slot * size, shape};
    }

    Extents shape;
    Index size;
    Scaling scaling;
    bool scales;
    bool moves = false;
    Tensor batch;
    Tensor staged;  ///< A few samples as they were read, if they are still to be moved.
  };

  void load_from_memory(const Request& request, const Samples& samples);
  void load_by_reading(const Request& request);
  void finish(const Request& request, Index slot, const float* input, const float* target);
  /// Calls `visit(slot)` for `count` slots from `first`, in parallel if that pays.
  template <class Visit>
  void for_slots(const Request& request, Index first, Index count, const Visit& visit) const;
  [[nodiscard]] bool augments(const Request& request) const;

  Side inputs_;
  Side targets_;
  const Augmentation* augmentation_;
  const Workspace* workspace_;
};

}  // namespace reion::nn
