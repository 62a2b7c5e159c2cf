#include "studies/study.hpp"

#include <fmt/format.h>

#include <ctime>

#include "cli/progress_bar.hpp"
#include "reion/datasets/generate.hpp"

namespace reion::study {

namespace fs = std::filesystem;

Study::Study(Scale scale, const fs::path& folder, Workspace& workspace)
    : scale_(scale),
      folder_(folder / scale_names[static_cast<std::size_t>(scale)]),
      workspace_(&workspace) {
  fs::create_directories(folder_);
}

fs::path Study::source(const std::string& name) {
  return fs::path(REION_SOURCE_DIR) / "examples/studies" / name;
}

DataSet Study::data_set(const std::string& name, const Json& plan) const {
  timed(name, [&] {
    const auto announce = [&](const DataSetEstimate& estimate) {
      fmt::print(stderr, "{}: {} samples to make, in about {}\n", name, estimate.samples,
                 cli::duration_text(estimate.seconds));
    };
    generate_data_set(DataSetPlan(plan), folder_ / name, *workspace_,
                      {.on_estimate = announce, .progress = cli::progress_log(name)});
  });
  return DataSet(folder_ / name);
}

void Study::timed(const std::string& stage, const std::function<void()>& work) const {
  const std::clock_t start = std::clock();
  work();
  const double seconds = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
  write_json(folder_ / (stage + "_cpu_seconds.json"), cpu_seconds(stage) + seconds);
}

double Study::cpu_seconds(const std::string& stage) const {
  const fs::path file = folder_ / (stage + "_cpu_seconds.json");
  return fs::exists(file) ? read_json(file).get<double>() : 0;
}

Json Study::once(const std::string& name, const std::function<Json()>& work) const {
  const fs::path file = folder_ / (name + ".json");
  if (!fs::exists(file)) write_json(file, work());
  return read_json(file, /*max_mb=*/1000);
}

void Study::finish(const std::string& name, Json results, const Json& figures) const {
  results["scale"] = scale_names[static_cast<std::size_t>(scale_)];
  const fs::path output =
      scale_ == Scale::smoke ? folder_ : fs::path(REION_SOURCE_DIR) / "docs/results";
  write_json(output / (name + ".json"), results);
  fmt::print(
      "{}\n",
      Json{{"study", name}, {"folder", output.string()}, {"results", results}, {"figures", figures}}
          .dump());
}

}  // namespace reion::study
