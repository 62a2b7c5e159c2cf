#pragma once

#include <CLI/CLI.hpp>

#include "cli/commands.hpp"

/// Each subcommand's own options.
namespace reion::cli {

void add_options(CLI::App& command, ModelArguments& arguments);
void add_options(CLI::App& command, IonizeArguments& arguments);
void add_options(CLI::App& command, PowerArguments& arguments);
void add_options(CLI::App& command, BubbleArguments& arguments);
void add_options(CLI::App& command, DistortArguments& arguments);
void add_options(CLI::App& command, ObserveArguments& arguments);
void add_options(CLI::App& command, DataSetArguments& arguments);
void add_options(CLI::App& command, TrainArguments& arguments);
void add_options(CLI::App& command, PredictArguments& arguments);
void add_options(CLI::App& command, InferArguments& arguments);
void add_options(CLI::App& command, std::string& path);

}  // namespace reion::cli
