#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <highfive/highfive.hpp>

#include "io/files.hpp"
#include "reion/core/input_file.hpp"
#include "reion/io/hdf5/read_field.hpp"
#include "reion/io/hdf5/reader.hpp"
#include "reion/io/hdf5/writer.hpp"
#include "reion/io/npy.hpp"

using namespace reion;
using namespace reion::io;
using namespace reion::test;
using Catch::Matchers::ContainsSubstring;

namespace {

/// Adds `counting_field({2, 3, 4})` as another code might, stored as `type`.
void add_foreign_field(const HighFive::File& file, const char* name, hid_t type) {
  const HighFive::DataSpace space(2, 3, 4);
  const hid_t dataset =
      H5Dcreate2(file.getId(), name, type, space.getId(), H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
  H5Dwrite(dataset, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, H5P_DEFAULT,
           counting_field<int>({2, 3, 4}).data());
  H5Dclose(dataset);
}

}  // namespace

TEST_CASE("An HDF5 file gives back its fields, vectors, labels and attributes") {
  const TemporaryFolder folder;
  const std::string path = folder / "a.h5";
  const Field<double> field = counting_field<double>({2, 3, 4});
  const std::vector redshifts{6.0, 7.5};
  Hdf5Writer writer(path);
  writer.add_field("signal", field, {.units = "mK", .axes = "x,y,z"});
  const Field<float> single = counting_field<float>({2, 3, 4});
  writer.add_field("more/turned", View<const float>(single).permuted({2, 1, 0}), {});
  writer.add_vector("redshift", redshifts, {.axes = "z"});
  writer.add_attribute("main_dataset", "signal");
  writer.add_attribute("h", 0.7);
  CHECK_FALSE(std::filesystem::exists(path));
  writer.commit();
  CHECK_THROWS_WITH(writer.commit(), ContainsSubstring("already committed"));

  const Hdf5Reader reader(path);
  CHECK(reader.datasets() == std::vector<std::string>{"more/turned", "redshift", "signal"});
  CHECK((read_field<double>(path) == field));
  CHECK(reader.field<float>("more/turned")(3, 1, 0) == single(0, 1, 3));
  CHECK(field_is_double(path));
  CHECK_FALSE(field_is_double(path + ":/more/turned"));
  CHECK(reader.vector("redshift") == redshifts);
  CHECK(reader.text("units", "signal") == "mK");
  CHECK(reader.text("axes", "signal") == "x,y,z");
  CHECK(reader.text("units", "redshift") == "");
  CHECK(reader.text("format") == "reion");
  CHECK(reader.number("format_version") == 1);
  CHECK(reader.number("h") == 0.7);
  CHECK_FALSE(reader.number("absent"));
  CHECK_THROWS_WITH(reader.number("format"), ContainsSubstring("not a single number"));
  CHECK_THROWS_WITH(reader.field<float>("redshift"), ContainsSubstring("has shape (2), but"));
  CHECK_THROWS_WITH(reader.field<float>("no/such"),
                    ContainsSubstring("It has: more/turned, redshift, signal"));
}

TEST_CASE("Fields are found by name in other codes' files") {
  const TemporaryFolder folder;
  const Field<float> expected = counting_field<float>({2, 3, 4});
  const std::string path = folder / "12:00.HDF5";
  const auto edit = [&] { return HighFive::File(path, HighFive::File::OpenOrCreate); };
  edit().createAttribute("format", 7);
  edit().createAttribute("format_version", 7);
  edit().createDataSet("k", std::vector{1.0});
  CHECK_THROWS_WITH(read_field<float>(path), ContainsSubstring("no dataset of 3 dimensions"));
  add_foreign_field(edit(), "a", H5T_IEEE_F64BE);
  CHECK((read_field<float>(path) == expected));
  add_foreign_field(edit(), "z:8", H5T_STD_I16BE);
  CHECK((read_field<float>(path + ":z:8") == expected));
  CHECK_THROWS_WITH(read_field<float>(path), ContainsSubstring("several fields: a, z:8"));

  write_npy(folder / "a.Npy", expected);
  CHECK((read_field<float>(folder / "a.Npy") == expected));
  CHECK_THROWS_WITH(read_field<float>(folder / "a.Npy:x"), ContainsSubstring("only one array"));
  CHECK_THROWS_WITH(field_format("a.txt"), ContainsSubstring("must end in .npy, .h5"));
}

TEST_CASE("Bad HDF5 files are refused in silence, and the host's error handler stays") {
  const TemporaryFolder folder;
  const std::string newer = folder / "newer.h5";
  Hdf5Writer(newer).commit();
  const std::string cut = folder.write("cut.h5", read_file(newer).substr(0, 100));
  HighFive::File(newer, HighFive::File::ReadWrite).getAttribute("format_version").write(2);

  const HighFive::SilenceHDF5 restores_the_handler;
  int reports = 0;
  const auto count = [](hid_t, void* total) -> herr_t { return ++*static_cast<int*>(total); };
  H5Eset_auto2(H5E_DEFAULT, count, &reports);
  CHECK_THROWS_WITH(Hdf5Reader(newer), ContainsSubstring("format version 2"));
  CHECK_THROWS_WITH(Hdf5Reader(cut), ContainsSubstring("cut.h5 as HDF5"));
  CHECK_THROWS_WITH(Hdf5Reader(folder.write("text.h5", "1 2")), ContainsSubstring("as HDF5"));
  CHECK_THROWS_WITH(Hdf5Reader(folder / "absent.h5"), ContainsSubstring("No such file"));
  CHECK(reports == 0);
  H5Fclose(H5I_INVALID_HID);
  CHECK(reports == 1);
}

TEST_CASE("An HDF5 file that does not fit on the disk leaves the older one") {
  const TemporaryFolder folder;
  const std::string path = folder.write("a.h5", "old");
  const auto write = [&] {
    Hdf5Writer writer(path);
    writer.add_field("a", counting_field<float>({64, 64, 64}), {});
    writer.commit();
  };
  for (const rlim_t room : {0, 1000, 500000}) {
    CHECK_THROWS_WITH(with_full_disk(room, write), ContainsSubstring("cannot write " + path));
    CHECK(read_file(path) == "old");
    CHECK(folder.entries() == 1);
  }
}
