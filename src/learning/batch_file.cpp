#include "reion/learning/batch_file.hpp"

#include <deque>

#include "reion/core/input_file.hpp"
#include "reion/io/npy.hpp"
#include "reion/io/text_table.hpp"
#include "reion/learning/examples.hpp"

namespace reion {

nn::Tensor read_batch(const std::filesystem::path& path) {
  if (extension_of(path) != ".npy") {
    const auto columns = io::read_text_table(path).columns;
    nn::Tensor batch({std::ssize(columns.front()), std::ssize(columns)});
    for (Index i = 0; i < batch.size(); ++i)
      batch[i] = static_cast<float>(columns[i % columns.size()][i / columns.size()]);
    return batch;
  }
  nn::Extents shape = extents_of(io::npy_header(path).shape);
  require(shape.rank() > 0 && shape.size() > 0, path.string(), " has shape ", shape,
          ", and so holds no samples");
  if (shape.rank() == 1) shape.append(1);
  nn::Tensor batch(shape);
  io::read_npy(path, std::span(batch.data(), batch.size()));
  return batch;
}

nn::Tensor apply_to_batch(const InputRule& rule, nn::ConstView batch, const Workspace& workspace) {
  nn::require_finite("the inputs", batch);
  const nn::Extents shape = batch.shape().sample();
  nn::Tensor inputs(rule.input_shape(shape).batched(batch.shape()[0]));
  std::deque<Workspace> alone;
  while (std::ssize(alone) < workspace.threads()) alone.emplace_back(1);
  workspace.parallel_for(batch.shape()[0], [&](Index row, int thread) {
    nn::Tensor sample(shape);
    std::ranges::copy(batch.rows(row, 1), sample.begin());
    rule.apply(sample, alone[thread]);
    std::ranges::copy(sample, nn::MutableView(inputs).rows(row, 1).begin());
  });
  return inputs;
}

}  // namespace reion
