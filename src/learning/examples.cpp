#include "reion/learning/examples.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <map>
#include <mutex>

#include "reion/core/random.hpp"

namespace reion {
namespace {

Index target_size(const DataSet& set, const std::vector<std::string>& labels) {
  Index size = 0;
  for (const std::string& label : labels) size += extents_of(set.shape_of(label)).size();
  return size;
}

void read_targets(const DataSet& set, Index row, const std::vector<std::string>& labels,
                  float* targets) {
  for (const std::string& label : labels) {
    const std::span values(targets, extents_of(set.shape_of(label)).size());
    set.read(row, label, values);
    targets += values.size();
  }
}

/// Reads examples from any thread.
class Reader {
 public:
  Reader(std::span<const Selection> selections, InputRule input, std::vector<std::string> labels)
      : input_(std::move(input)), labels_(std::move(labels)) {
    const DataSet& first = *selections.front().set;
    array_shape_ = extents_of(first.shape_of(input_.product));
    targets_ = target_size(first, labels_);
    for (const auto& [set, rows] : selections) {
      const nn::Extents shape = extents_of(set->shape_of(input_.product));
      require(shape == array_shape_, input_.product, " has shape ", shape, " in ",
              set->path().string(), ", but ", array_shape_, " in ", first.path().string());
      require(target_size(*set, labels_) == targets_, "the labels of ", set->path().string(),
              " and ", first.path().string(), " differ in size");
      for (const Index row : rows) places_.emplace_back(set, row);
    }
  }

  [[nodiscard]] nn::SampleSource header() const {
    return {.count = std::ssize(places_),
            .input_shape = input_.input_shape(array_shape_),
            .target_shape = {targets_}};
  }

  void read(Index sample, float* input, float* target, Workspace& workspace) {
    const auto [set, row] = places_.at(sample);
    nn::Tensor array(array_shape_);
    {
      const std::scoped_lock lock(hdf5_);
      set->read(row, input_.product, {array.data(), static_cast<std::size_t>(array.size())});
      read_targets(*set, row, labels_, target);
    }
    nn::require_finite(join(input_.product, " in row ", row, " of ", set->path().string()), array);
    input_.apply(array, workspace);
    std::ranges::copy(array, input);
  }

 private:
  InputRule input_;
  std::vector<std::string> labels_;
  nn::Extents array_shape_;
  Index targets_ = 0;
  std::vector<std::pair<const DataSet*, Index>> places_;
  std::mutex hdf5_;
};

}  // namespace

nn::Extents extents_of(std::span<const Index> shape) {
  nn::Extents extents;
  for (const Index length : shape) extents.append(length);
  return extents;
}

SplitSizes SplitSizes::read(Section& section) {
  SplitSizes sizes;
  section.read("validation", sizes.validation);
  section.read("test", sizes.test);
  require_between("split.validation", sizes.validation, 0, 1e9);
  require_between("split.test", sizes.test, 0, 1e9);
  return sizes;
}

std::array<Index, 2> SplitSizes::of(Index samples) const {
  const auto number = [&](double size) {
    return std::max<Index>(std::llround(size < 1 ? size * static_cast<double>(samples) : size),
                           size > 0 ? 1 : 0);
  };
  return {number(validation), number(test)};
}

std::vector<Split> split_by_density(std::span<const DataSet> sets,
                                    const std::vector<std::string>& labels,
                                    const SplitSizes& sizes) {
  std::map<std::uint64_t, Selection Split::*> parts;
  std::vector<Split> splits;
  for (const DataSet& set : sets) {
    // By a hash of the seed, so that the order of the samples decides nothing.
    std::map<std::uint64_t, std::vector<Index>> groups;
    Index usable = 0;
    std::vector<float> targets(target_size(set, labels));
    for (Index row = 0; row < set.count(); ++row) {
      read_targets(set, row, labels, targets.data());
      if (!std::ranges::all_of(targets, [](float x) { return std::isfinite(x); })) continue;
      groups[RandomStream(set.headers()[row].density_seed)()].push_back(row);
      ++usable;
    }
    require(usable > 0, "no sample of ", set.path().string(), " has a finite ", labels.front());
    Split& split = splits.emplace_back(Split{{&set}, {&set}, {&set}});
    const auto add = [&](Selection Split::* part, const std::vector<Index>& rows) {
      (split.*part).rows.insert((split.*part).rows.end(), rows.begin(), rows.end());
    };
    for (const auto& [seed, rows] : groups) {
      if (parts.contains(seed)) add(parts[seed], rows);
    }
    const auto [validation, test] = sizes.of(usable);
    for (const auto& [seed, rows] : groups) {
      if (parts.contains(seed)) continue;
      parts[seed] = std::ssize(split.test.rows) < test               ? &Split::test
                    : std::ssize(split.validation.rows) < validation ? &Split::validation
                                                                     : &Split::training;
      add(parts[seed], rows);
    }
    require(!split.training.rows.empty(), set.path().string(), " has ", usable,
            " usable samples on ", groups.size(),
            " density seeds, which leaves none for training once validation and test have seeds of "
            "their own: make more, or lower split");
  }
  return splits;
}

nn::SampleSource hold_examples(nn::Tensor inputs, nn::Tensor targets) {
  const auto held = std::make_shared<const std::array<nn::Tensor, 2>>(
      std::array{std::move(inputs), std::move(targets)});
  nn::SampleSource source = nn::Samples{held->front(), held->back()};
  source.read = [held, read = std::move(source.read)](auto... sample) { read(sample...); };
  return source;
}

nn::SampleSource load_examples(std::span<const Selection> selections, const InputRule& input,
                               const std::vector<std::string>& labels, const Workspace& workspace) {
  require(!selections.empty(), "there is no data set to read");
  const auto reader = std::make_shared<Reader>(selections, input, labels);
  nn::SampleSource source = reader->header();
  const Index input_size = source.input_shape.size();
  if (sizeof(float) * static_cast<double>(source.count * input_size) > memory_limit_bytes() / 3) {
    source.read = [reader, alone = std::make_shared<Workspace>(1)](Index sample, nn::MutableView to,
                                                                   nn::MutableView target) {
      reader->read(sample, to.data(), target.data(), *alone);
    };
    return source;
  }
  nn::Tensor inputs(source.input_shape.batched(source.count));
  nn::Tensor targets(source.target_shape.batched(source.count));
  std::deque<Workspace> alone;
  while (std::ssize(alone) < workspace.threads()) alone.emplace_back(1);
  workspace.parallel_for(source.count, [&](Index sample, int thread) {
    reader->read(sample, inputs.data() + sample * input_size,
                 targets.data() + sample * source.target_shape.size(), alone[thread]);
  });
  return hold_examples(std::move(inputs), std::move(targets));
}

}  // namespace reion
