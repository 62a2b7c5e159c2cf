#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "io/files.hpp"
#include "reion/core/input_file.hpp"
#include "reion/io/profile_library.hpp"

using namespace reion;
using namespace reion::io;
using namespace reion::test;
using Catch::Matchers::ContainsSubstring;

TEST_CASE("A loaded profile library gives the same bits") {
  const TemporaryFolder folder;
  const auto spectrum =
      SourceSpectrum::blackbody(5e4).mixed_with(SourceSpectrum::power_law(1.5, 100, 1e4), 0.01);
  const ProfileLibrary library(spectrum, Cosmology({.h = 0.7}), {.clumping = 2, .resolution = 0.7});
  save_profile_library(folder / "a.json", library);
  CHECK(load_profile_library(folder / "a.json").solved_nodes().empty());

  const ProfileKey saved{3e53, 1, 8, 100};
  static_cast<void>(library.at(saved));
  save_profile_library(folder / "a.json", library);
  const ProfileLibrary loaded = load_profile_library(folder / "a.json");
  CHECK(loaded.spectrum() == spectrum);
  CHECK(loaded.options() == library.options());
  CHECK(loaded.cosmology().parameters().h == 0.7);
  CHECK(loaded.solved_nodes() == library.solved_nodes());
  save_profile_library(folder / "b.json", loaded);
  CHECK(read_file(folder / "b.json") == read_file(folder / "a.json"));

  for (const ProfileKey& key : {saved, ProfileKey{1e51, 2, 7, 10}}) {
    CHECK(loaded.at(key).front_mpc == library.at(key).front_mpc);
    CHECK(loaded.at(key).ionized_temperature_k == library.at(key).ionized_temperature_k);
    CHECK(loaded.at(key).log_shares == library.at(key).log_shares);
    CHECK(loaded.at(key).log_heating == library.at(key).log_heating);
  }

  CHECK_THROWS(with_full_disk(100, [&] { save_profile_library(folder / "a.json", library); }));
  CHECK(read_file(folder / "b.json") == read_file(folder / "a.json"));
  CHECK(folder.entries() == 2);
}

TEST_CASE("Damaged and newer profile libraries are refused") {
  const TemporaryFolder folder;
  const ProfileLibrary library(SourceSpectrum::monochromatic(20), Cosmology());
  static_cast<void>(library.profile({36, 0, 9, 0}));
  save_profile_library(folder / "a.json", library);
  const std::string text = read_file(folder / "a.json");
  const auto refuses = [&](const std::string& from, const std::string& to, const char* reason) {
    const std::size_t at = text.find(from);
    REQUIRE(at != std::string::npos);
    const std::string path = folder.write("b.json", std::string(text).replace(at, from.size(), to));
    CHECK_THROWS_WITH(load_profile_library(path),
                      ContainsSubstring("b.json") && ContainsSubstring(reason));
  };
  refuses(text, text.substr(0, text.size() / 2), "not valid JSON");
  refuses(text, "[1]", "not a profile library");
  refuses("\"format_version\":1", "\"format_version\":2", "newer");
  refuses("\"format_version\"", "\"version\"", "no format_version");
  refuses("\"x_heiii\"", "\"x\"", "\"x_heiii\" is missing");
  refuses("\"x_hii\":[", "\"x_hii\":[0.5,", "a column of the profile");
  refuses("\"x_hii\":[", "\"x_hii\":[null,", "\"x_hii\" has the wrong type");
  refuses("\"outer_radius_mpc\":[", "\"outer_radius_mpc\":[-", "outer_radius_mpc is -");
  refuses("[36,0,9,0]", "[99,0,9,0]", "luminosity index is 99");
  refuses("[36,0,9,0]", "[36,0,9]", "3 indices");
  refuses("\"energy_ev\":20", "\"energy_ev\":2", "energy_ev is 2");
  CHECK_THROWS_WITH(load_profile_library(folder / "none.json"), ContainsSubstring("none.json"));
}
