#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <catch2/matchers/catch_matchers_vector.hpp>

#include <highfive/highfive.hpp>
#include <limits>
#include <nlohmann/json.hpp>

#include "io/files.hpp"
#include "reion/core/input_file.hpp"
#include "reion/io/hdf5/products.hpp"
#include "reion/io/hdf5/read_field.hpp"
#include "reion/io/npy.hpp"

using namespace reion;
using namespace reion::io;
using namespace reion::test;
using Catch::Matchers::ContainsSubstring;

TEST_CASE("21cmFAST's files give what it held in memory") {
  const auto cases = nlohmann::json::parse(read_file(sample("21cmfast.json")));
  REQUIRE(cases.size() == 14);
  for (const auto& expected : cases) {
    const std::string name = sample(expected["name"].get<std::string>());
    CAPTURE(name);
    const Field<double> field = read_field<double>(name);
    CHECK(field(1, 2, 3) == expected["cell_1_2_3"].get<double>());
    CHECK(std::reduce(field.begin(), field.end()) / static_cast<double>(field.size()) ==
          Catch::Approx(expected["mean"].get<double>()));
    const Description description = describe(name);
    CHECK(description.format == expected["format"].get<std::string>());
    CHECK(name_of(description.quantity) == expected["quantity"].get<std::string>());
    CHECK(description.array.shape == expected["shape"].get<std::vector<Index>>());
    CHECK(description.array.type == "float32");
    CHECK(description.length_mpc == expected["length_mpc"].get<std::array<double, 3>>());
    CHECK(description.redshift.value_or(-1) == expected.value("redshift", -1.0));
    const auto redshifts = expected.value("slice_redshifts", std::vector<double>{});
    CHECK_THAT(description.slice_redshifts, Catch::Matchers::Approx(redshifts).margin(1e-3));
    CHECK_FALSE(description.format_version);
  }
}

TEST_CASE("The checkpoint of a 21cmFAST lightcone is described, but not read") {
  const TemporaryFolder folder;
  const std::string path = folder.write("a.h5", read_file(sample("21cmfast4_lightcone.h5")));
  HighFive::File(path, HighFive::File::ReadWrite).getAttribute("last_completed_lcidx").write(5);
  CHECK(describe(path).fields.size() == 3);
  CHECK_THROWS_WITH(read_field<float>(path), ContainsSubstring("first 5 slices"));
}

TEST_CASE("Our own files are described with their attributes") {
  const TemporaryFolder folder;
  const std::string path = folder / "a.h5";
  const bool lightcone = GENERATE(false, true);
  Hdf5Writer writer(path);
  writer.add_attribute("product", lightcone ? "lightcone" : "coeval");
  writer.add_attribute("seed", std::numeric_limits<std::uint64_t>::max());
  writer.add_vector("box_length_mpc", std::vector{4.0, 6.0, 4.0}, {});
  writer.add_field(neutral_fraction_dataset, counting_field<double>({2, 3, 2}), {});
  writer.add_field(brightness_dataset, counting_field<float>({2, 3, 2}), {});
  writer.add_attribute("main_dataset", neutral_fraction_dataset);
  if (lightcone) writer.add_vector("slices/redshift", std::vector{7.0, 8.0}, {});
  if (!lightcone) writer.add_attribute("redshift", 7.5);
  writer.commit();

  const Description description = describe(path);
  CHECK(description.format == "reion");
  CHECK(description.format_version == 1);
  CHECK(description.fields.size() == 2);
  CHECK(description.field == neutral_fraction_dataset);
  CHECK(description.quantity == Quantity::neutral_fraction);
  CHECK(description.array.is_double());
  CHECK(description.length_mpc == std::array{4.0, 6.0, 4.0});
  CHECK(description.redshift == (lightcone ? std::nullopt : std::optional(7.5)));
  CHECK(description.slice_redshifts == (lightcone ? std::vector{7.0, 8.0} : std::vector<double>{}));
  CHECK(std::get<std::uint64_t>(description.attributes.at("seed")) + 1 == 0);
  CHECK(describe(path + ":/brightness_temperature").quantity == Quantity::brightness);
}

TEST_CASE("A name may spell out a format and a field, and content tells the rest") {
  const TemporaryFolder folder;
  const Field<float> expected = counting_field<float>({2, 3, 4});
  const std::string unclear = folder.write("12:00.dat", read_file(sample("counting_fortran.dat")));
  CHECK_THROWS_WITH(read_field<float>(unclear), ContainsSubstring("does not say in which order"));
  CHECK((read_field<float>("fortran:" + unclear) == expected));
  CHECK((read_field<float>("cubep3m_density:" + unclear + ":mass") == expected));
  CHECK(locate_field("cbin:" + unclear).path == unclear);
  CHECK((read_field<float>(sample("8.064n_all.dat:mass")) == expected));
  CHECK(field_is_double(sample("counting64.cbin")));
  CHECK_FALSE(field_is_double(sample("counting32.cbin")));

  write_npy(folder / "array.dat", expected);
  CHECK((read_field<float>(folder / "array.dat") == expected));
  CHECK(describe(folder / "array.dat").format == "NumPy");
  const std::string bare = folder.write("bare", read_file(sample("21cmfast3_coeval.h5")));
  CHECK(locate_field(bare + ":xH_box").dataset == "IonizedBox/xH_box");
  CHECK_THROWS_WITH(read_field<float>(folder / "absent.cbin"), ContainsSubstring("No such file"));
  CHECK_THROWS_WITH(field_format("out.cbin"), ContainsSubstring("must end in .npy"));
}

TEST_CASE("Maps are read only on request") {
  const TemporaryFolder folder;
  const std::string npy = folder.write(
      "a.npy", header_bytes("<i2", "(2, 3)", true) + bytes_of<std::int16_t>({0, 3, 1, 4, 2, 5}));
  const std::string hdf5 = folder / "a.h5";
  HighFive::File(hdf5, HighFive::File::Create)
      .createDataSet("map", std::vector<std::vector<std::int16_t>>{{0, 1, 2}, {3, 4, 5}});
  for (const std::string& name : {npy, hdf5}) {
    CHECK((read_field<float>(name, Maps::accepted) == counting_field<float>({2, 3, 1})));
    CHECK_THROWS_WITH(read_field<float>(name), ContainsSubstring("(2, 3), but a field needs 3"));
    CHECK(describe(name).array.shape == std::vector<Index>{2, 3});
    CHECK(describe(name).array.type == "int16");
  }
}

TEST_CASE("Empty and NaN-holding fields are refused by file and cell") {
  const TemporaryFolder folder;
  Field<float> field = counting_field<float>({2, 3, 4});
  field(1, 0, 2) = std::numeric_limits<float>::quiet_NaN();
  const Field<float> empty = make_field<float>({0, 3, 4});
  write_npy(folder / "nan.npy", field);
  Hdf5Writer writer(folder / "a.h5");
  writer.add_field("nan", field, {});
  writer.add_field("empty", empty, {});
  writer.commit();
  for (const char* name : {"nan.npy", "a.h5:nan"}) {
    CHECK_THROWS_WITH(read_field<float>(folder / name),
                      ContainsSubstring(join(name, " is NaN in cell (1, 0, 2)")));
  }
  folder.write("empty.npy", header_bytes("<f4", "(0, 3, 4)", true));
  for (const char* name : {"empty.npy", "a.h5:empty"}) {
    CHECK_THROWS_WITH(read_field<float>(folder / name),
                      ContainsSubstring(join(name, " has no cells")));
  }
  CHECK(describe(folder / "a.h5").field.empty());
  CHECK(describe(folder / "a.h5").fields == std::vector<std::string>{"empty", "nan"});
}

TEST_CASE("HDF5 datasets that were not written in full are refused") {
  const TemporaryFolder folder;
  const std::string path = folder / "a.h5";
  const Field<float> values = counting_field<float>({3, 3, 3});
  {
    HighFive::File file(path, HighFive::File::Create);
    const HighFive::DataSpace huge(100000, 100000, 100000);
    const HighFive::DataSpace small(3, 3, 3);
    HighFive::DataSetCreateProps packed;
    packed.add(HighFive::Chunking({2, 2, 2}));
    packed.add(HighFive::Deflate(6));
    file.createDataSet<float>("plain", huge);
    file.createDataSet<float>("packed", huge, packed);
    file.createDataSet<float>("partly", small, packed)
        .select({0, 0, 0}, {2, 3, 3})
        .write_raw(values.data());
    file.createDataSet<float>("whole", small, packed).write_raw(values.data());
  }
  CHECK((read_field<float>(path + ":whole") == values));
  for (const char* dataset : {":plain", ":packed", ":partly"}) {
    CHECK_THROWS_WITH(read_field<float>(path + dataset),
                      ContainsSubstring(join("a.h5", dataset, " was never written in full")));
  }
}
