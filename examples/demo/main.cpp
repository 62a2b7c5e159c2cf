#include <fmt/format.h>

#include <exception>
#include <iostream>

#include "demo/demo.hpp"
#include "reion/core/error.hpp"

int main(int argc, char** argv) try {
  reion::require(argc == 1 || (argc == 2 && argv[1][0] != '-'),
                 "usage: reion_demo [OUTPUT_FOLDER]");
  const std::filesystem::path folder = argc == 2 ? argv[1] : "demo-output";
  std::filesystem::create_directories(folder);
  const auto picture = folder / "five_models.png";
  const auto predictions = folder / "predictions.csv";

  const reion::demo::Stopwatch clock;
  reion::Workspace workspace;
  reion::demo::compare_models(picture, workspace);
  reion::demo::learn_histories(predictions, workspace);
  reion::demo::infer_gas(workspace);
  fmt::print("\nDone in {:.0f} s on {} threads. Wrote:\n  {}\n  {}\n", clock.seconds(),
             workspace.threads(), picture.string(), predictions.string());
} catch (const std::exception& error) {
  std::cerr << "reion_demo: " << error.what() << '\n';
  return 2;
}
