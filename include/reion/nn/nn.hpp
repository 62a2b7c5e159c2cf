#pragma once

/// All of `reion::nn`.

#include "reion/nn/dropout.hpp"
#include "reion/nn/image_layers.hpp"
#include "reion/nn/mlp.hpp"
#include "reion/nn/model_files.hpp"
#include "reion/nn/predictor.hpp"
#include "reion/nn/train.hpp"
