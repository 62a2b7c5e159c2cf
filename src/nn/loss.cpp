#include "reion/nn/loss.hpp"

namespace reion::nn {

double MeanSquaredError::operator()(ConstView outputs, ConstView targets,
                                    MutableView gradient) const {
  require(targets.shape() == outputs.shape() && gradient.shape() == outputs.shape(),
          "the outputs have shape ", outputs.shape(), ", but the targets have ", targets.shape(),
          " and the gradient ", gradient.shape());
  const auto count = static_cast<double>(outputs.size());
  const double slope = 2 / count;
  double sum = 0;
  for (Index i = 0; i < outputs.size(); ++i) {
    const double error = outputs[i] - targets[i];
    sum += error * error;
    gradient[i] = static_cast<float>(slope * error);
  }
  return sum / count;
}

}  // namespace reion::nn
