// Every reader either reads a damaged file or refuses it by name. The sanitizers watch the rest.

#include <catch2/catch_test_macros.hpp>

#include <cmath>
#include <random>

#include "io/files.hpp"
#include "reion/core/input_file.hpp"
#include "reion/io/cubep3m.hpp"
#include "reion/io/grid_file.hpp"
#include "reion/io/npy.hpp"
#include "reion/io/text_table.hpp"

using namespace reion;
using namespace reion::io;
using namespace reion::test;

namespace {

constexpr int trials = 1500;

void mutate(std::string& bytes, std::mt19937& random) {
  using namespace std::string_view_literals;
  constexpr std::array pieces{"\0\0\0\0"sv,
                              "\xFF\xFF\xFF\xFF"sv,
                              "\xFF\xFF\xFF\x7F"sv,
                              "\0\0\xC0\x7F"sv,
                              "\x0C\0\0\0"sv,
                              "0"sv,
                              "-1"sv,
                              "1e308"sv,
                              "nan"sv,
                              "4294967296"sv,
                              "99999999999999999999"sv,
                              ","sv,
                              ";"sv,
                              " "sv,
                              "\n"sv,
                              "\r"sv,
                              "#"sv,
                              "\""sv,
                              "'"sv,
                              "("sv,
                              ")"sv,
                              "}"sv,
                              ":"sv};
  const std::size_t at = random() % (bytes.size() + 1);
  const std::string_view piece = pieces[random() % pieces.size()];
  switch (random() % 8) {
    case 0:
      bytes.resize(at);
      break;
    case 1:
      bytes.erase(at, 1 + random() % 8);
      break;
    case 2:
      bytes.insert(at, piece);
      break;
    case 3:
      bytes.replace(at, piece.size(), piece);
      break;
    // Binary headers are words at the start of the file.
    case 4:
      bytes.replace(std::min(at % 6 * 4, at), piece.size(), piece);
      break;
    case 5:
      bytes.replace(at, 1, 1, static_cast<char>('0' + random() % 10));
      break;
    default:
      bytes.replace(at, 1, 1, static_cast<char>(random()));
      break;
  }
}

/// `read` takes a path, and returns whether what it read is sound.
void check_mutations(const std::string& name, const std::string& original,
                     const std::function<bool(const std::string&)>& read) {
  const TemporaryFolder folder;
  REQUIRE(read(folder.write(name, original)));
  std::mt19937 random(original.size());
  int refused = 0;
  for (int trial = 0; trial < trials; ++trial) {
    std::string bytes = original;
    for (int change = 0; change <= trial % 3; ++change) mutate(bytes, random);
    const std::string path = folder.write(name, bytes);
    CAPTURE(name, trial);
    try {
      const bool sound = read(path);
      REQUIRE(sound);
    } catch (const std::invalid_argument& error) {
      const std::string message = error.what();
      CAPTURE(message);
      REQUIRE(message.find(name) != std::string::npos);
      ++refused;
    }
    // Some file systems flush a file that is overwritten.
    std::filesystem::remove(path);
  }
  CHECK(refused > 0);
  CHECK(refused < trials);
}

template <class Values>
bool all_finite(const Values& values) {
  return std::all_of(values.begin(), values.end(), [](double x) { return std::isfinite(x); });
}

bool are_sound(const std::vector<Halo>& halos) {
  return std::ranges::all_of(halos, [](const Halo& halo) {
    return halo.mass_msun > 0 && std::isfinite(halo.mass_msun) && all_finite(halo.position_mpc);
  });
}

}  // namespace

TEST_CASE("Mutated .npy files are read or refused") {
  const std::string values = bytes_of<float>({1, 2, 3, 4, 5, 6, 7, 8});
  for (const std::string& header :
       {header_bytes("<f4", "(2, 2, 2)"), header_bytes(">f2", "(4, 2, 2)", true, 2),
        header_bytes("|u1", "(4, 8)", true, 3)}) {
    check_mutations("a.npy", header + values, [](const std::string& path) {
      const std::size_t count = read_npy<double>(path).size();
      return read_npy_field<float>(path, Maps::accepted).size() == count;
    });
  }
}

TEST_CASE("Mutated binary grids are read or refused") {
  for (const std::string name : {"counting32.cbin", "counting64.cbin", "xfrac3D_8.064.bin",
                                 "xfrac_10.110.dat", "8.064n_all.dat", "8.064v_all.dat"}) {
    const char* field = name == "8.064v_all.dat" ? "momentum_y" : "";
    check_mutations(name, read_file(sample(name)), [&](const std::string& path) {
      const Field<float> cells = read_grid<float>(path, grid_format(path), field);
      const Description description = describe_grid(path, grid_format(path), field);
      return all_finite(cells) && std::ranges::equal(description.array.shape, cells.shape());
    });
  }
  const auto records = bytes_of<int>({12, 1, 2, 1, 12, 8, 0, 0, 8}, std::endian::big);
  check_mutations("nameless", records, [](const std::string& path) {
    return all_finite(read_grid<double>(path, grid_format(path)));
  });
}

TEST_CASE("Mutated text tables are read or refused") {
  for (const char* text : {"# halos\r\nmass,x,y,z\r\n1e9,1.5,2,3\r\n\r\n2D10,\"4\",5,6\r\n",
                           "Title\n;k;P\n0;0,5;1,25\n1;1,5;2\n", "1\t2 3\n4\t5 6\n"}) {
    check_mutations("a.txt", text, [](const std::string& path) {
      const TextTable table = read_text_table(path);
      return !table.columns.empty() && std::ranges::all_of(table.columns, [&](const auto& column) {
        return !column.empty() && column.size() == table.columns[0].size() && all_finite(column);
      });
    });
  }
}

TEST_CASE("Mutated lists of halos and sources are read or refused") {
  const Cubep3mRun run{.cosmology = Cosmology(), .length_mpc = 100, .fine_cells = 8000};
  const auto table = [](const std::string& path) { return are_sound(read_halo_table(path)); };
  check_mutations("a.txt", "m x y z\n1e9 1 2 3\n2e9 4 5 6\n", table);
  check_mutations("a.npy", header_bytes("<f4", "(1, 4)") + bytes_of<float>({1, 2, 3, 4}), table);
  for (const char* name : {"8.064halo0.dat", "8.064halo1.dat"}) {
    check_mutations(name, read_file(sample(name)), [&](const std::string& path) {
      return are_sound(read_cubep3m_halos(path, run));
    });
  }
  const char* sources = "8.064-coarsest_sources.dat";
  check_mutations(sources, read_file(sample(sources)), [&](const std::string& path) {
    return are_sound(read_c2ray_sources(path, run, 4, 1));
  });
}
