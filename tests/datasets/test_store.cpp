#include "datasets/fixtures.hpp"
#include "reion/core/atomic_file.hpp"

using namespace reion;
using namespace reion::test;
namespace fs = std::filesystem;

namespace {

const std::vector<std::string> finished{".lock", "dataset.json", "samples.h5"};

std::vector<std::string> names_in(const fs::path& folder) {
  std::vector<std::string> names;
  for (const fs::path& entry : fs::directory_iterator(folder)) names.push_back(entry.filename());
  std::ranges::sort(names);
  return names;
}

std::string checksum_of(const Json& json) {
  const TemporaryFolder folder;
  return generated(json, folder / "set").checksum();
}

}  // namespace

TEST_CASE("Threads and shards give the same samples", "[datasets]") {
  Json json =
      small_set(R"({"count": 7, "accept": {"mean_x_hi": [0.2, 0.8]}, "sampling": "sobol"})");
  json["density_seeds"] = GENERATE(Json("new"), Json(2));
  const std::string expected = checksum_of(json);
  const TemporaryFolder folder;
  for (const int threads : {3, 16}) {
    generate(json, folder / join(threads), {}, threads);
    CHECK(DataSet(folder / join(threads)).checksum() == expected);
  }
  for (const Index shard : {2, 0, 1}) {
    const GenerationSummary summary = generate(json, folder / "shards", {.shard = {shard, 3}}, 2);
    CHECK(summary.made == (shard == 0 ? 3 : 2));
    CHECK(summary.complete == (shard == 1));
    CHECK(summary.joined == (shard == 1));
  }
  CHECK(DataSet(folder / "shards/samples.h5").checksum() == expected);
  CHECK(names_in(folder / "shards") == finished);
  json["seed"] = 2;
  CHECK(checksum_of(json) != expected);
}

TEST_CASE("Raising the count extends a set, and lowering it removes nothing", "[datasets]") {
  const TemporaryFolder folder;
  const std::string set = folder / "set";
  generate(small_set(R"({"count": 4})"), set);
  CHECK(generate(small_set(), set).made == 2);
  for (const Json& json : {small_set(), small_set(R"({"count": 2})")}) {
    const GenerationSummary again = generate(json, set);
    CHECK((again.made == 0 && again.count == 6 && again.complete && !again.joined));
  }
  CHECK(DataSet(set + "/samples.h5").configuration()["count"] == 6);
  CHECK(DataSet(set).checksum() == checksum_of(small_set()));
}

TEST_CASE("The joined file never has a gap", "[datasets]") {
  const TemporaryFolder folder;
  const std::string set = folder / "set";
  generate(small_set(), set, {.shard = {0, 2}});
  CHECK(generate(small_set(R"({"count": 2})"), set).count == 4);
  CHECK(DataSet(set + "/samples.h5").checksum() == checksum_of(small_set(R"({"count": 3})")));
  CHECK(generate(small_set(), set).made == 2);
  CHECK(DataSet(set + "/samples.h5").checksum() == checksum_of(small_set()));
}

TEST_CASE("A changed configuration is refused, naming the key", "[datasets]") {
  const TemporaryFolder folder;
  const std::string set = folder / "set";
  const char* const power = R"({"products": {"power": {"edges_per_mpc": [0.1, 1]}}})";
  const std::string before = generated(small_set(power), set).checksum();
  for (const auto& [changes, message] : std::initializer_list<std::pair<const char*, const char*>>{
           {R"({"seed": 2, "count": 9})", "seed is 1, but here it is 2"},
           {R"({"model": {"b0": 0.5}})", "model.b0 is 0.593, but here it is 0.5"},
           {R"({"model": {"kind": "excursion_set"}, "priors": null})", "model.kind is \"zreion\""},
           {R"({"box": {"cells": 8}})", "box.cells.1 is 6, but here it is 8"},
           {R"({"priors": {"model.z_mean": {"uniform": [7, 10]}}})",
            "priors.model.z_mean.uniform.1 is 9.0"},
           {R"({"priors": null})", "priors.model.z_mean is"},
           {R"({"accept": {"mean_x_hi": [0, 1]}})", "accept.mean_x_hi is absent"},
           {R"({"products": {"power": {"edges_per_mpc": [0.1, 1, 2]}}})",
            "edges_per_mpc is [0.1,1.0]"},
       }) {
    Json json = small_set(power);
    json.merge_patch(Json::parse(changes));
    CHECK_THROWS_WITH(generate(json, set), ContainsSubstring(message));
  }
  // A default that is written out is no change.
  CHECK(generate(DataSetPlan(small_set(power)).resolved(), set).made == 0);
  CHECK(DataSet(set).checksum() == before);
  CHECK(DataSet(set).configuration()["count"] == 6);
}

TEST_CASE("The estimate comes first, and an error from a callback keeps what is done",
          "[datasets]") {
  const TemporaryFolder folder;
  std::optional<DataSetEstimate> estimate;
  std::vector<Index> reports;
  const GenerationOptions options{.on_estimate = [&](const DataSetEstimate& e) { estimate = e; },
                                  .progress =
                                      [&](Index done, Index total) {
                                        CHECK((estimate && estimate->samples == total));
                                        reports.push_back(done);
                                        if (reports.size() == 2) fail("cancelled");
                                      }};
  CHECK_THROWS_WITH(generate(small_set(), folder / "set", options), "cancelled");
  CHECK(DataSet(folder / "set").count() == 2);
  CHECK(generate(small_set(), folder / "set", options).made == 4);
  CHECK(reports == std::vector<Index>{1, 2, 1, 2, 3, 4});
  CHECK(estimate.value().disk_bytes == 6 * (8 * 6 * 10 + 10) * 4);
  CHECK((estimate.value().seconds > 0 && estimate.value().memory_bytes > 8 * 6 * 10 * 4));
  CHECK(DataSet(folder / "set").checksum() == checksum_of(small_set()));
}

TEST_CASE("A set carries on after the disk was full, at any step", "[datasets]") {
  const Json json = small_set(R"({"box": {"cells": 24, "length_mpc": 96}})");
  const rlim_t bytes = GENERATE(100, 100'000, 200'000, 350'000);
  const TemporaryFolder folder;
  const std::string set = folder / "set";
  std::string message;
  with_full_disk(bytes, [&] {
    try {
      for (Index shard = 0; shard < 3; ++shard) generate(json, set, {.shard = {shard, 3}}, 2);
    } catch (const std::invalid_argument& error) {
      message = error.what();
    }
  });
  CHECK_THAT(message, ContainsSubstring("cannot write"));
  // With the most room, only the join fails.
  CHECK(generate(json, set).made == (bytes == 350'000 ? 0 : 6));
  CHECK(DataSet(set).checksum() == checksum_of(json));
  CHECK(names_in(set) == finished);
}

TEST_CASE("What a killed join leaves is counted once, and cleared", "[datasets]") {
  const TemporaryFolder folder;
  const std::string set = folder / "set";
  generate(small_set(), set, {.shard = {0, 2}});
  fs::copy(set + "/parts", folder / "parts");
  const std::string expected = generated(small_set(), set).checksum();
  fs::rename(folder / "parts", set + "/parts");
  for (const char* name : {"set/.reion-1-0.tmp", "set/parts/.reion-1-0.tmp"})
    REQUIRE(AtomicFile::is_temporary(folder.write(name, "half a file")));
  CHECK(DataSet(set).checksum() == expected);
  CHECK(generate(small_set(), set).made == 0);
  CHECK(DataSet(set).checksum() == expected);
  CHECK(names_in(set) == finished);
}

TEST_CASE("A reader outlives the join of its parts", "[datasets]") {
  const TemporaryFolder folder;
  generate(small_set(), folder / "set", {.shard = {1, 2}});
  const std::string expected = DataSet(folder / "set").checksum();
  const DataSet early(folder / "set");
  generate(small_set(), folder / "set");
  CHECK(early.checksum() == expected);
}

TEST_CASE("A reader gives columns by name, and names what is wrong", "[datasets]") {
  const TemporaryFolder folder;
  const DataSet set = generated(small_set(), folder / "set");
  float value = 0;
  set.read(4, "model.z_mean", {&value, 1});
  CHECK(value == static_cast<float>(DataSetPlan(small_set()).draw(4, 0).at("model.z_mean")));
  CHECK(set.shape_of("cube") == std::vector<Index>{8, 6, 10});
  CHECK_THROWS_WITH(set.shape_of("z50"),
                    ContainsSubstring("It has: mean_x_hi, model.z_mean, cube"));
  CHECK_THROWS_WITH(set.read(0, "cube", {&value, 1}), ContainsSubstring("480 values"));
  CHECK_THROWS_WITH(set.sample(6), ContainsSubstring("no row 6"));
  CHECK_THROWS_WITH(DataSet(folder / "absent"), ContainsSubstring("does not exist"));
  CHECK_THROWS_WITH(DataSet(folder / "."), ContainsSubstring("not a data set"));

  Json description = read_json(folder / "set/dataset.json");
  description["format_version"] = 2;
  write_json(folder / "set/dataset.json", description);
  CHECK_THROWS_WITH(DataSet(folder / "set"), ContainsSubstring("format version 2"));
  folder.write("set/dataset.json", "[]");
  CHECK_THROWS_WITH(DataSet(folder / "set"), ContainsSubstring("damaged"));
  fs::remove(folder / "set/dataset.json");
  CHECK_THROWS_WITH(generate(small_set(), folder / "set"), ContainsSubstring("no dataset.json"));
}

TEST_CASE("A damaged part is named, and made again once it is removed", "[datasets]") {
  const TemporaryFolder folder;
  generate(small_set(), folder / "set", {.shard = {0, 2}});
  const fs::path part = DataSet(folder / "set").files().at(0);
  fs::resize_file(part, 3000);
  CHECK_THROWS_WITH(generate(small_set(), folder / "set"), ContainsSubstring(part.string()));
  fs::remove(part);
  CHECK(generated(small_set(), folder / "set").checksum() == checksum_of(small_set()));
}
