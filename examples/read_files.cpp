// Reads the files of other codes: a C2-Ray ionized fraction, and a table of halos.

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <random>

#include "reion/io/grid_file.hpp"
#include "reion/io/halo_table.hpp"

namespace io = reion::io;

int main() {
  // Two small files to stand in for a simulation's.
  const auto folder =
      std::filesystem::temp_directory_path() / reion::join("reion-", std::random_device()());
  std::filesystem::create_directory(folder);
  const auto grid = folder / "xfrac_8.064.dat";
  const auto table = folder / "halos.csv";
  const struct {
    std::array<std::int32_t, 3> cells{2, 1, 2};
    std::array<float, 4> ionized{0, 0.25, 0.5, 1};
  } stored;
  std::ofstream(grid, std::ios::binary)
      .write(reinterpret_cast<const char*>(&stored), sizeof stored);
  std::ofstream(table) << "mass,x,y,z\n7e9,10,20,30\n2e10,40,50,60\n";

  const io::GridFormat format = io::grid_format(grid);
  const io::Description about = io::describe_grid(grid, format);
  const reion::Field<float> x_hii = io::read_grid<float>(grid, format);
  const auto halos = io::read_halo_table(table, io::HaloUnits::parse("msun_h,mpc_h", /*h=*/0.7));

  std::cout << about.format << " at z = " << about.redshift.value_or(0)
            << ": cell (1, 0, 0) has an " << io::name_of(about.quantity) << " of " << x_hii(1, 0, 0)
            << '\n'
            << halos.size() << " halos, the first of " << halos[0].mass_msun << " solar masses\n";
  std::filesystem::remove_all(folder);
}
