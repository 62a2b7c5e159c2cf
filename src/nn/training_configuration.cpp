#include "reion/nn/training_configuration.hpp"

namespace reion::nn {
namespace {

AnyLoss read_huber(Section& section) {
  Huber loss;
  section.read("delta", loss.delta);
  require_positive("the Huber loss's delta", loss.delta);
  return loss;
}

AnyLoss read_mixture(Section& section) {
  GaussianMixtureLoss loss;
  section.read("components", loss.components);
  require_between("the mixture's components", static_cast<double>(loss.components), 1, 1e6);
  return loss;
}

template <class Kind>
AnyOptimizer read_adam(Section& section) {
  Kind adam;
  section.read("learning_rate", adam.learning_rate);
  section.read("beta1", adam.beta1);
  section.read("beta2", adam.beta2);
  section.read("epsilon", adam.epsilon);
  section.read("weight_decay", adam.weight_decay);
  return adam;
}

AnyOptimizer read_sgd(Section& section) {
  Sgd sgd;
  section.read("learning_rate", sgd.learning_rate);
  section.read("momentum", sgd.momentum);
  section.read("dampening", sgd.dampening);
  section.read("weight_decay", sgd.weight_decay);
  section.read("nesterov", sgd.nesterov);
  return sgd;
}

Schedule read_steps(Section& section) {
  StepSchedule schedule;
  section.read("milestones", schedule.milestones);
  section.read("gamma", schedule.gamma);
  require(!schedule.milestones.empty(),
          "a step schedule needs milestones: the epochs after which the rate falls");
  return schedule;
}

Schedule read_cosine(Section& section) {
  CosineSchedule schedule;
  section.read("final_factor", schedule.final_factor);
  section.read("epochs", schedule.epochs);
  return schedule;
}

/// Reads the section `key` with the reader that its "kind" names. A null one keeps the default.
template <class Value>
void read_kind(Section& section, const std::string& key, Value& value,
               std::initializer_list<std::pair<const char*, Value (*)(Section&)>> readers) {
  section.within(key, [&](Section& inner) {
    if (const auto reader = inner.choose("kind", readers)) value = reader(inner);
  });
}

}  // namespace

TrainingOptions read_training_options(Section& section) {
  TrainingOptions options;
  section.read("epochs", options.epochs);
  section.read("batch_size", options.batch_size);
  section.read("seed", options.seed);
  section.read("patience", options.patience);
  section.read("keep_best", options.keep_best);
  options.precision = section.choose<Precision>(
      "precision", {{"fp32", Precision::fp32}, {"bf16", Precision::bf16}});
  read_kind<AnyLoss>(section, "loss", options.loss,
                     {{"mse", nullptr}, {"huber", read_huber}, {"gaussian_mixture", read_mixture}});
  read_kind<AnyOptimizer>(
      section, "optimizer", options.optimizer,
      {{"adam", read_adam<Adam>}, {"adamw", read_adam<AdamW>}, {"sgd", read_sgd}});
  read_kind<Schedule>(section, "schedule", options.schedule,
                      {{"constant", nullptr}, {"step", read_steps}, {"cosine", read_cosine}});
  section.within("augmentation", [&](Section& inner) {
    inner.read("flips", options.augmentation.flips);
    inner.read("rotations", options.augmentation.rotations);
    inner.read("shifts", options.augmentation.shifts);
  });
  options.validate();
  // A schedule checks its settings when it is called.
  options.schedule(0, options.epochs);
  return options;
}

}  // namespace reion::nn
