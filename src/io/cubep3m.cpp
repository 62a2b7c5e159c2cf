#include "reion/io/cubep3m.hpp"

#include <cmath>

#include "io/binary_file.hpp"
#include "io/halo_check.hpp"
#include "reion/io/grid_file.hpp"

namespace reion::io {
namespace {

/// A count and the finder's two overdensities.
constexpr Index halo_header_bytes = 12;
/// 28 floats; or 22, and then the number, position and velocity of each of 50 particles.
constexpr std::array<Index, 2> halo_bytes{Index{28} * 4, Index{22} * 4 + Index{50} * (8 + 6 * 4)};

struct HaloLayout {
  std::endian order;
  Index count;
  Index bytes;
};

HaloLayout halo_layout(BinaryFile& file) {
  const auto count = [&](std::endian order) {
    file.seek(0);
    return Index{file.next<std::uint32_t>(order)};
  };
  for (const std::endian order : {std::endian::little, std::endian::big}) {
    for (const Index bytes : halo_bytes) {
      if (halo_header_bytes + count(order) * bytes == file.size()) {
        return {.order = order, .count = count(order), .bytes = bytes};
      }
    }
  }
  fail(file.name(), " is cut short or not a CubeP3M halo file: its header says ",
       std::min(count(std::endian::little), count(std::endian::big)), " halos, of ", halo_bytes[0],
       " or ", halo_bytes[1], " bytes each, but it has ", file.size(), " bytes in all");
}

}  // namespace

HaloUnits Cubep3mRun::units() const {
  require_positive("the run's length_mpc", length_mpc);
  require_positive("the run's fine_cells", static_cast<double>(fine_cells));
  const double cell_mpc = length_mpc / static_cast<double>(fine_cells);
  return {.msun = cosmology.mean_density_msun_per_mpc3() * std::pow(cell_mpc, 3), .mpc = cell_mpc};
}

template <Real T>
Field<T> read_cubep3m_velocity_mpc_per_s(const std::filesystem::path& momentum,
                                         const std::filesystem::path& density,
                                         const Cubep3mRun& run, double redshift, int axis) {
  require_between("the axis", axis, 0, 2);
  require_redshift("the redshift", redshift);
  // The code's unit of time is 2 a² / (3 H₀ √Ω_m). The momentum file sums the particles'
  // velocities, and a particle weighs 8 in the density file.
  const double per_s = 1.5 * run.cosmology.hubble_per_s(0) *
                       std::sqrt(run.cosmology.parameters().omega_m) * std::pow(1 + redshift, 2);
  const double scale = 8 * run.units().mpc * per_s;
  Field<T> velocity =
      read_grid<T>(momentum, GridFormat::cubep3m_momentum, join("momentum_", "xyz"[axis]));
  const Field<T> mass = read_grid<T>(density, GridFormat::cubep3m_density, "mass");
  require_shape(density.string(), View<const T>(mass).shape(), View<T>(velocity).shape());
  std::transform(velocity.data(), velocity.data() + velocity.size(), mass.data(), velocity.data(),
                 [&](T p, T m) { return m > 0 ? static_cast<T>(scale * p / m) : T{0}; });
  return velocity;
}

std::vector<Halo> read_cubep3m_halos(const std::filesystem::path& path, const Cubep3mRun& run,
                                     HaloMass mass) {
  const HaloUnits units = run.units();
  BinaryFile file(path);
  const HaloLayout layout = halo_layout(file);
  const auto wrapped = [side = static_cast<double>(run.fine_cells)](double x) {
    return std::fmod(std::fmod(x, side) + side, side);
  };
  std::vector<Halo> halos;
  halos.reserve(layout.count);
  std::vector<float> record(layout.bytes / sizeof(float));
  file.seek(halo_header_bytes);
  for (Index i = 0; i < layout.count; ++i) {
    file.read(std::span(record), layout.order);
    add_halo(halos, file.name(), units, record[mass == HaloMass::virial ? 3 : 4],
             {wrapped(record[0]), wrapped(record[1]), wrapped(record[2])});
  }
  return halos;
}

template Field<float> read_cubep3m_velocity_mpc_per_s(const std::filesystem::path&,
                                                      const std::filesystem::path&,
                                                      const Cubep3mRun&, double, int);
template Field<double> read_cubep3m_velocity_mpc_per_s(const std::filesystem::path&,
                                                       const std::filesystem::path&,
                                                       const Cubep3mRun&, double, int);

}  // namespace reion::io
