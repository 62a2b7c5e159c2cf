#include <sys/mman.h>

#include <catch2/generators/catch_generators_range.hpp>

#include "hardening/models.hpp"
#include "reion/ionization/ionize.hpp"
#include "reion/ionization/stepper.hpp"
#include "reion/statistics/friends_of_friends.hpp"
#include "reion/statistics/lognormal.hpp"
#include "reion/statistics/power_spectrum.hpp"
#include "reion/statistics/spherical_average.hpp"

using namespace reion;
using namespace reion::test;

namespace {

const Box small = coarse_box({6, 5, 8});

bool is_finite(const Field<float>& field) {
  return std::ranges::all_of(field, [](float cell) { return std::isfinite(cell); });
}

/// Whether it ran. Anything but finite output or a refusal fails the test.
bool runs(const Json& json, Workspace& workspace) {
  INFO(json.dump());
  try {
    const Field<float> brightness_mk = brightness_of(json, workspace);
    CHECK(is_finite(brightness_mk));
    return true;
  } catch (const std::invalid_argument&) {
    return false;
  }
}

void set(Json& json, const std::string& key, double value) {
  set_value(json, key + '=' + Json(value).dump());
}

}  // namespace

TEST_CASE("Every corner of every prior, and random draws, give finite boxes and lightcones") {
  const ModelCase model = GENERATE(from_range(model_cases()));
  Workspace workspace(1);
  RandomStream random(1);
  const std::size_t corners = std::size_t{1} << model.priors.size();
  for (std::size_t draw = 0; draw < corners + 6; ++draw) {
    Json json = model.configuration(small);
    for (std::size_t bit = 0; const auto& [key, ends] : model.priors) {
      const auto [low, high] = ends;
      const double inside = low > 0 ? random.log_uniform(low, high) : random.uniform(low, high);
      set(json, key, draw < corners ? ends[(draw >> bit++) & 1U] : inside);
    }
    json["seed"] = draw;
    json["lightcone"] = {{"step", 1.3}};
    CHECK(runs(json, workspace));
    json.erase("lightcone");
    json["redshift"] = random.uniform(5, 20);
    CHECK(runs(json, workspace));
  }
}

TEST_CASE("Absurd parameters give finite output or a refusal, and the next call is right") {
  const ModelCase model = GENERATE(from_range(model_cases()));
  Workspace workspace(1);
  const Json usual = model.configuration(small);
  const Field<float> expected = brightness_of(usual, workspace);
  std::vector<std::string> keys{"redshift", "box.length_mpc", "cosmology.sigma_8"};
  for (const auto& prior : model.priors) keys.push_back(prior.first);
  for (const std::string& key : keys) {
    for (const double value : {-1e300, -1.0, 0.0, 1e-300, 1e-3, 300.0, 1e30, 1e300}) {
      Json json = usual;
      set(json, key, value);
      runs(json, workspace);
    }
    CHECK(brightness_of(usual, workspace) == expected);
  }
}

TEST_CASE("Boxes of one cell work, and those of none are refused") {
  const ModelCase model = GENERATE(from_range(model_cases()));
  Workspace workspace(2);
  for (const Shape& cells : {Shape{1, 1, 1}, {1, 1, 7}, {7, 1, 1}, {2, 3, 1}}) {
    Json json = model.configuration(coarse_box(cells));
    CHECK(runs(json, workspace));
    json["lightcone"] = {{"z_min", 7}, {"z_max", 7.5}};
    CHECK(runs(json, workspace));
  }
  CHECK_THROWS_WITH(Configuration(model.configuration({{4, 0, 4}})), ContainsSubstring("cells"));
  CHECK_THROWS_WITH(Configuration(model.configuration({{4, 4, 4}, {10, 0, 10}})),
                    ContainsSubstring("length_mpc"));
}

TEST_CASE("Statistics take a box of one cell") {
  const Box box = Box::cube(1, 4);
  Workspace workspace(2);
  const auto cell = uniform_field<float>(box.cells, 1);
  const Region region(cell, box, {}, workspace);
  CHECK(power_spectrum(cell, box, {{0.1, 1}}, workspace).modes == std::vector<Index>{0});
  CHECK(friends_of_friends(region, {}, workspace).cells == std::vector<Index>{1});
  const BubbleSizes sizes = mean_free_path(region, {.rays = 100}, workspace);
  CHECK(sizes.capped_fraction == 1);
  CHECK_FALSE(fit_lognormal(sizes).converged);
}

TEST_CASE("A radius larger than the box is as good as the largest that fits") {
  Workspace workspace(1);
  for (const char* kind : {"central_voxel", "full_sphere"}) {
    Json json = model_cases().front().configuration(small);
    json["model"] = {{"flagging", kind}, {"max_radius_mpc", 100}};
    const Field<float> expected = brightness_of(json, workspace);
    json["model"]["max_radius_mpc"] = 1e9;
    CHECK(brightness_of(json, workspace) == expected);
  }
  CHECK_THROWS_WITH(spherical_average(uniform_field<float>(small.cells, 1), small,
                                      {.radii_mpc = {1e3}}, workspace),
                    ContainsSubstring("1000"));
}

TEST_CASE("1 + δ is refused in place of δ") {
  Workspace workspace(1);
  const auto density =
      field_of<float>(small.cells, [](Index i, Index, Index) { return i % 2 + 0.5; });
  CHECK_THROWS_WITH(Snapshot(Cosmology{}, small, 8, density, workspace),
                    ContainsSubstring("overdensity"));
}

TEST_CASE("Repeated and reversed redshifts are refused, and very fine ones work") {
  Workspace workspace(1);
  Json json = model_cases().front().configuration(small);
  for (const Json& range : {Json{{"z_min", 9}, {"z_max", 7}}, Json{{"z_min", 8}, {"z_max", 8}},
                            Json{{"step", 1}}, Json{{"step", 0.9}}, Json{{"step", 1 + 1e-12}}}) {
    json["lightcone"] = range;
    CHECK_FALSE(runs(json, workspace));
  }
  json["lightcone"] = {{"z_min", 8}, {"z_max", 8.2}, {"step", 1.002}};
  const Field<float> coarse = brightness_of(json, workspace);
  json["lightcone"]["step"] = 1.00005;
  CHECK(difference(brightness_of(json, workspace), coarse).rms < 0.05 * size_of(coarse).rms);

  const auto density = density_from_seed<float>(small, 1, 8, workspace);
  const auto z_re = field_of<float>(small.cells, [](Index i, Index, Index) { return 6.5 + i; });
  for (const std::vector<double>& redshifts : {std::vector{9.0, 8.0}, {8.0, 8.0}}) {
    CHECK_THROWS_AS(history_of<float>(z_re, redshifts, workspace), std::invalid_argument);
    Stepper<float> stepper(PowerLawHalos{});
    Snapshot first(Cosmology{}, small, redshifts[1], density, workspace);
    Snapshot second(Cosmology{}, small, redshifts[0], density, workspace);
    stepper.step(first);
    CHECK_THROWS_WITH(stepper.step(second), ContainsSubstring("redshift"));
    Snapshot next(Cosmology{}, small, 8 - 1e-9, density, workspace);
    CHECK_THAT(stepper.step(next), WithinAbs(1, 1e-6));
  }
}

TEST_CASE("Counts and offsets pass 2³¹ cells") {
  const Box box = Box::cube(2048, 4000);
  CHECK(box.size() == Index{1} << 33U);
  CHECK_THAT(simulation_bytes<float>(Configuration({{"box", {{"cells", 2048}}}})),
             WithinRel(16 * 4 * 0x1p33, 0.1));
  Workspace workspace(1);
  CHECK_THROWS_WITH(simulate<float>(Configuration({{"box", {{"cells", 1 << 20}}}}), workspace),
                    ContainsSubstring("GB of memory"));
}

TEST_CASE("A region counts more than 2³¹ cells", "[slow]") {
  // Pages that are only read take no memory.
  const Box box{{1100, 1000, 2048}};
  const auto bytes = static_cast<std::size_t>(box.field_bytes<float>());
  void* zeros = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  REQUIRE(zeros != MAP_FAILED);
  madvise(zeros, bytes, MADV_HUGEPAGE);
  const View<float> field(static_cast<float*>(zeros), box.cells);
  field(1099, 999, 2046) = 1;
  Workspace workspace(2);
  const Region region(field, box, {.side = Side::at_or_below}, workspace);
  munmap(zeros, bytes);
  CHECK(region.cells() == box.size() - 1);
  CHECK_FALSE(region.contains(1099, 999, 2046));
  CHECK(region.contains(1099, 999, 2047));
}
