#pragma once

#include "io/files.hpp"
#include "reion/datasets/data_set.hpp"
#include "reion/datasets/generate.hpp"
#include "support/fields.hpp"

namespace reion::test {

/// A quick set of boxes, with `changes` merged in. Null removes a key.
inline Json small_set(std::string_view changes = "{}") {
  Json json = R"({"box": {"cells": [8, 6, 10], "length_mpc": [32, 24, 40]}, "count": 6,
                  "model": {"kind": "zreion"}, "priors": {"model.z_mean": {"uniform": [7, 9]}},
                  "products": {"cube": {}}})"_json;
  json.merge_patch(Json::parse(changes));
  return json;
}

/// The same as lightcones.
inline Json small_cones(std::string_view changes = "{}") {
  Json json = small_set(R"({"lightcone": {"z_min": 6, "z_max": 11, "step": 1.05}})");
  json.merge_patch(Json::parse(changes));
  return json;
}

inline GenerationSummary generate(const Json& json, const std::string& folder,
                                  const GenerationOptions& options = {}, int threads = 1) {
  Workspace workspace(threads);
  return generate_data_set(DataSetPlan(json), folder, workspace, options);
}

inline DataSet generated(const Json& json, const std::string& folder) {
  REQUIRE(generate(json, folder).complete);
  return DataSet(folder);
}

inline View<const float> view_of(const SampleArray& array) {
  return {array.values.data(), {array.shape.at(0), array.shape.at(1), array.shape.at(2)}};
}

}  // namespace reion::test
