#include <hwy/targets.h>

#include <limits>
#include <numeric>
#include <thread>

#include "density/halo_draws.hpp"
#include "density/halo_weights.hpp"
#include "reion/cosmology/mass_function.hpp"
#include "reion/density/halos.hpp"
#include "reion/density/snapshot.hpp"
#include "reion/statistics/power_spectrum.hpp"
#include "support/fields.hpp"

using namespace reion;
using namespace reion::test;

namespace {

double one(double /*mass*/) { return 1; }
double mass_itself(double mass) { return mass; }

const Cosmology& cosmology() {
  static const Cosmology planck;
  return planck;
}

/// The integral of `law` over the mass function, for a whole box.
double expected_sum(const Box& box, double z, double above_msun,
                    const std::function<double(double)>& law = one) {
  double sum = 0;
  for (int step = 0; step < 1500; ++step) {
    const double mass = above_msun * std::exp(0.01 * (step + 0.5));
    sum += 0.01 * law(mass) * halos_per_mpc3_per_ln_mass(cosmology(), mass, z);
  }
  return sum * box.volume_mpc3();
}

/// Sheth & Tormen (1999), equation 12.
double expected_bias(double mass, double z) {
  const double height =
      0.73 * std::pow(1.68 / (cosmology().growth(z) * cosmology().sigma(mass).value), 2);
  return 1 + (height - 1) / 1.68 + 0.35 / (1.68 * (1 + std::pow(height, 0.175)));
}

template <Real T>
Halos sampled(const Box& box, double z, const Field<T>& density, const HaloSampling& sampling = {},
              int threads = 2) {
  Workspace workspace(threads);
  Snapshot snapshot(cosmology(), box, z, density, workspace);
  return {snapshot, sampling};
}

template <Real T = double>
Field<T> summed(const Halos& halos, const std::function<double(double)>& law = one,
                double above_msun = 0, int threads = 2) {
  Workspace workspace(threads);
  Field<T> sums = make_field<T>(halos.box().cells);
  halos.sum<T>(law, above_msun, sums, workspace);
  return sums;
}

double total(const Field<double>& field) {
  return std::accumulate(field.data(), field.data() + field.size(), 0.0);
}

/// Halos anywhere in the cube from `low` to `high`.
std::vector<Halo> scattered(int count, double low, double high) {
  RandomStream random(7);
  std::vector<Halo> halos(count);
  for (Halo& halo : halos) {
    halo.mass_msun = random.log_uniform(1e8, 1e13);
    for (double& x : halo.position_mpc) x = random.uniform(low, high);
  }
  return halos;
}

}  // namespace

TEST_CASE("Sampled halos have Sheth-Tormen's counts and bias", "[slow]") {
  const double cell_mpc = GENERATE(1, 2, 4, 8);
  const Box box = Box::cube(128, 128 * cell_mpc);
  const WavenumberBins bins{{0.001, std::max(0.05, 2.1 * box.fundamental_per_mpc(0))}};
  const double z = GENERATE(0, 1, 6, 12);
  const double least = z < 6 ? 1e10 : 1e8;
  const std::array masses{least, 10 * least, 100 * least, 1000 * least};
  // One such box has few long waves, and its bias scatters by up to 5%.
  const int seeds = cell_mpc < 8 ? 3 : 1;
  std::array<double, 4> counts{};
  std::array<double, 4> crosses{};
  double power = 0;
  Workspace workspace;
  for (int seed = 1; seed <= seeds; ++seed) {
    const Field<float> density = density_from_seed<float>(box, seed, z, workspace);
    power += power_spectrum(density, box, bins, workspace).power[0];
    const Halos halos = sampled(box, z, density,
                                {.seed = static_cast<std::uint64_t>(seed), .min_mass_msun = least});
    for (int i = 0; i < 4; ++i) {
      counts[i] += halos.count(masses[i]);
      const Field<float> cells = summed<float>(halos, one, masses[i]);
      crosses[i] += cross_spectrum(cells, density, box, bins, workspace).power[0];
    }
  }
  for (int i = 0; i < 4; ++i) {
    CAPTURE(cell_mpc, z, masses[i]);
    const double count = seeds * expected_sum(box, z, masses[i]);
    CHECK_THAT(counts[i], WithinAbs(count, 0.002 * count + 4 * std::sqrt(count)));
    if (count < 1e4 * seeds) continue;
    const auto bias = [&](double mass) { return expected_bias(mass, z); };
    CHECK_THAT(crosses[i] / power * box.size() * seeds / counts[i],
               WithinRel(seeds * expected_sum(box, z, masses[i], bias) / count, 0.1));
  }
}

TEST_CASE("A steep law is averaged over the mass function, wherever it is cut") {
  const Box box = Box::cube(40, 400);
  const Halos halos = sampled(box, 9, uniform_field<float>(box.cells, 0), {.min_mass_msun = 1e8});
  const double cut = GENERATE(1e8, 1.3e8, 7.7e8);
  const double power = GENERATE(-2, 1, 2);
  const auto law = [&](double mass) { return mass < 1e11 ? std::pow(mass / 1e10, power) : 0; };
  const double noise =
      std::sqrt(expected_sum(box, 9, cut, [&](double m) { return law(m) * law(m); }));
  const double expected = expected_sum(box, 9, cut, law);
  CHECK_THAT(total(summed(halos, law, cut)), WithinAbs(expected, 0.003 * expected + 4 * noise));
  CHECK_THAT(total(summed(halos, one, cut)), WithinRel(halos.count(cut), 1e-10));
}

TEST_CASE("Counts are the quantiles of the Poisson distribution") {
  const double mean = GENERATE(0.01, 1, 7.9, 8.1, 40, 500);
  const std::vector<float> density(halo_chunk_cells);
  const std::vector<float> expected(DensityLevel::count, static_cast<float>(mean));
  std::vector<std::uint16_t> counts(halo_chunk_cells);
  hwy::DisableTargets(GENERATE(as<std::int64_t>{}, 0, HWY_AVX2 - 1, HWY_SSE2 - 1));
  ChunkDraws draws(5, density.data(), 0, halo_chunk_cells);
  const double sum = draws.poisson(2, expected.data(), counts.data());
  hwy::DisableTargets(0);
  CHECK(sum == std::accumulate(counts.begin(), counts.end(), 0));
  int misses = 0;
  for (Index cell = 0; cell < halo_chunk_cells; ++cell) {
    int exact = 0;
    double term = std::exp(-mean);
    double rest = halo_words(5, cell, 0)[2] * 0x1p-32 - term;
    while (rest > 0) {
      term *= mean / ++exact;
      rest -= term;
    }
    misses += std::abs(exact - counts[cell]);
  }
  CHECK(misses <= (mean < 8 ? 0 : halo_chunk_cells / 100));
}

TEST_CASE("Halos persist and grow from one redshift to the next") {
  const Box box = coarse_box({40, 40, 40});
  Workspace workspace;
  const auto at = [&](double z, std::uint64_t seed) {
    return sampled(box, z, density_from_seed<float>(box, 1, z, workspace), {.seed = seed});
  };
  const Halos early = at(8.2, 1);
  // The share of the early cells with halos whose mass in halos has grown.
  const auto grown = [&](const Halos& late, double above_msun) {
    const Field<double> before = summed(early, mass_itself, above_msun);
    const Field<double> after = summed(late, mass_itself, above_msun);
    double hosts = 0;
    double larger = 0;
    for (Index cell = 0; cell < box.size(); ++cell) {
      hosts += before.flat(cell) > 0 ? 1 : 0;
      larger += before.flat(cell) > 0 && after.flat(cell) > before.flat(cell) ? 1 : 0;
    }
    return larger / hosts;
  };
  CHECK(grown(at(8, 1), 1e9) > 0.95);
  CHECK(grown(at(8, 1), 5e10) > 0.98);
  CHECK(grown(at(8, 2), 1e9) < 0.7);
  CHECK(grown(at(8, 2), 5e10) < 0.2);
}

TEST_CASE("A sample depends on neither the threads nor the lighter halos") {
  const Box box = coarse_box({17, 30, 23});
  Workspace workspace;
  const Field<double> density = density_from_seed<double>(box, 1, 7, workspace);
  const Halos halos = sampled(box, 7, density, {.min_mass_msun = 1e8}, 1);
  const Halos threaded = sampled(box, 7, density, {.min_mass_msun = 1e8}, 3);
  CHECK(difference(summed(halos, mass_itself, 0, 1), summed(threaded, mass_itself, 0, 3)).max == 0);
  for (const double least : {1e9, 1e11}) {
    const Halos heavy = sampled(box, 7, density, {.min_mass_msun = least});
    CHECK(heavy.count(least) == heavy.count());
    CHECK(heavy.count(2 * least) > 0);
    CHECK(difference(summed(heavy, mass_itself, 2 * least), summed(halos, mass_itself, 2 * least))
              .max < 1e-9 * least);
  }
}

TEST_CASE("Counts hold on tiny and huge cells, at any redshift, and empty cells have no halos") {
  const double cell_mpc = GENERATE(0.5, 16, 30, 1000);
  const double z = GENERATE(0, 5, 35, 300);
  CAPTURE(cell_mpc, z);
  const Box box{.cells = {3, 1, 11}, .length_mpc = {3 * cell_mpc, cell_mpc, 11 * cell_mpc}};
  const std::array planes{-1.0, -1.5, 2.0};
  const auto density = field_of<float>(box.cells, [&](Index i, Index, Index) { return planes[i]; });
  const Halos halos = sampled(box, z, density, {.min_mass_msun = 1e7});
  const Field<double> counts = summed(halos);
  const double count = expected_sum(box, z, 1e7);
  CHECK_THAT(total(counts), WithinAbs(count, 0.005 * count + 4 * std::sqrt(count)));
  CHECK_THAT(total(counts), WithinRel(halos.count(), 1e-12));
  CHECK(size_of(View<const double>(counts).sliced(0, 0, 2)).max == 0);
}

TEST_CASE("A catalogue's halos go to their cells, and wrap on the faces") {
  const Box box{.cells = {3, 4, 5}, .length_mpc = {30, 20, 147.1}};
  const std::vector<Halo> catalogue{{1e9, {10, 19.9, 0}},
                                    {2e9, {19.9, 15, 29}},
                                    {4e9, {30, 20, 147.1F}},
                                    {8e9, {std::nextafter(30.0, 0), -1e-7, -1e-30}}};
  const Halos halos(box, catalogue);
  const Field<double> mass = summed(halos, mass_itself);
  CHECK(mass(1, 3, 0) == 3e9);
  CHECK(mass(0, 0, 0) == 4e9);
  CHECK(mass(2, 3, 4) == 8e9);
  CHECK(total(mass) == 15e9);
  CHECK(summed<float>(halos, one, 2e9)(1, 3, 0) == 1);
  CHECK(halos.count(2e9) == 3);
  CHECK(Halos(box, {}).count() == 0);
  CHECK(size_of(summed(Halos(box, {}))).max == 0);
}

TEST_CASE("The order of a catalogue and the threads change nothing") {
  const Box box = Box::cube(GENERATE(2, 15, 40), 100);
  std::vector<Halo> catalogue = scattered(20000, 0, 100);
  const auto caller = std::this_thread::get_id();
  const auto law = [&](double mass) {
    return std::this_thread::get_id() == caller ? std::sqrt(mass) : -1;
  };
  const Field<double> first = summed(Halos(box, catalogue), law, 0, 1);
  std::ranges::shuffle(catalogue, RandomStream(1));
  CHECK(difference(first, summed(Halos(box, catalogue), law, 0, 3)).max == 0);
  double sum = 0;
  for (const Halo& halo : catalogue) sum += law(halo.mass_msun);
  CHECK_THAT(total(first), WithinRel(sum, 1e-12));
}

TEST_CASE("A catalogue in the wrong units is refused with the likely cause") {
  const Box box = Box::cube(16, 100);
  const auto refuses = [&](const std::vector<Halo>& catalogue, const char* cause) {
    CHECK_THROWS_WITH(Halos(box, catalogue), ContainsSubstring(cause));
  };
  const double nan = std::numeric_limits<double>::quiet_NaN();
  refuses({{1e9, {}}, {-1e9, {}}}, "halo 2 has a mass of -1e+09");
  refuses({{nan, {}}}, "mass of nan");
  refuses({{1e9, {1, nan, 1}}}, "position of nan along axis 1");
  refuses({{9.5, {}}, {12, {}}}, "logarithms");
  refuses({{0.1, {}}, {3000, {}}}, "units of 1e10");
  refuses({{2e42, {}}}, "grams");
  refuses({{1e9, {1, 1, 100.1}}}, "wrap them");
  refuses(scattered(10, 0, 1e5), "kpc");
  refuses(scattered(100, -50, 50), "centred");
  refuses(scattered(100, 0, 147), "Mpc against Mpc/h");
  refuses(scattered(2000, 0, 67.7), "--halo-units msun_h,mpc_h");
  refuses(scattered(2000, 0, 1), "units of the box");
}

TEST_CASE("Clumps and small catalogues are accepted") {
  std::vector<Halo> ball = scattered(20000, 0, 70);
  std::erase_if(ball, [](const Halo& halo) {
    const auto [x, y, z] = halo.position_mpc;
    return std::hypot(x - 35, y - 35, z - 35) > 35;
  });
  for (const auto& catalogue : {ball, scattered(50, 0, 67.7), scattered(2000, 0, 10),
                                scattered(2000, 30, 70), scattered(2000, 0, 0.3)}) {
    CHECK(Halos(Box::cube(16, 100), catalogue).count() == catalogue.size());
  }
}

TEST_CASE("A bad law, field or mass limit is refused") {
  const Box box = Box::cube(4, 100);
  const Halos halos(box, std::vector<Halo>{{3e9, {}}});
  CHECK_THROWS_WITH(summed(halos, [](double) { return -1; }),
                    ContainsSubstring("3e+09 Msun gives -1"));
  CHECK_THROWS_WITH(summed<float>(halos, [](double) { return 1e53; }),
                    ContainsSubstring("larger unit"));
  CHECK_THROWS_WITH(halos.count(-1), ContainsSubstring("least halo mass is -1"));
  Workspace workspace;
  Field<float> field = uniform_field<float>(box.cells, 0);
  CHECK_THROWS_WITH(halos.sum(one, 0, View<float>::fortran(field.data(), box.cells), workspace),
                    ContainsSubstring("contiguous"));
  CHECK_THROWS_WITH(sampled(box, 8, field, {.min_mass_msun = 9}),
                    ContainsSubstring("min_mass_msun is 9"));
}
