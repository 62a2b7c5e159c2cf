/// Runs a study, and prints its results for draw.py.

#include <CLI/CLI.hpp>
#include <iostream>
#include <map>

#include "studies/study.hpp"

int main(int argc, char** argv) try {
  using namespace reion::study;
  const std::map<std::string, void (*)(const Study&)> studies{{"diversity", run_diversity},
                                                              {"robust", run_robust},
                                                              {"igm", run_igm},
                                                              {"shipped_model", run_shipped_model}};
  std::string name;
  std::string scale = "default";
  std::string folder = "study-output";
  int threads = 0;
  CLI::App app("Run a study. The same command carries on after a kill.", "./run study");
  app.add_option("NAME", name)->required()->check(CLI::IsMember(studies));
  app.add_option("--scale", scale)
      ->check(CLI::IsMember(std::vector<std::string>(scale_names.begin(), scale_names.end())))
      ->capture_default_str();
  app.add_option("-o,--output", folder, "For the data sets and models")->capture_default_str();
  app.add_option("--threads", threads, "Default: every core")
      ->check(CLI::Range(1, reion::Workspace::max_threads));
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error, std::cerr) == 0 ? 0 : 2;
  }
  reion::Workspace workspace(threads);
  studies.at(name)(
      Study(static_cast<Scale>(std::ranges::find(scale_names, scale) - scale_names.begin()), folder,
            workspace));
} catch (const std::exception& error) {
  std::cerr << "study: " << error.what() << '\n';
  return 2;
}
