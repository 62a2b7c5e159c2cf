#include "ionization/profile/mesh.hpp"

#include <algorithm>
#include <cmath>

namespace reion::profile {
namespace {

constexpr std::array quantities{&Gas::x_hi,   &Gas::x_hii,   &Gas::x_hei,
                                &Gas::x_heii, &Gas::x_heiii, &Gas::energy_ev};

Shell merged(const Shell& first, const Shell& second) {
  Shell both{first.inner, second.outer, {}};
  const double weight = second.volume() / both.volume();
  for (const auto quantity : quantities) {
    both.gas.*quantity = std::lerp(first.gas.*quantity, second.gas.*quantity, weight);
  }
  return both;
}

/// The halves follow the slope between the neighbours, but never pass a neighbour's value.
std::array<Shell, 2> halves(const Shell& before, const Shell& shell, const Shell& after) {
  Shell first{shell.inner, shell.middle(), shell.gas};
  Shell second{shell.middle(), shell.outer, shell.gas};
  const double first_share = first.volume() / shell.volume();
  const double second_share = 1 - first_share;
  for (const auto quantity : quantities) {
    const double fall_in = before.gas.*quantity - shell.gas.*quantity;
    const double fall_out = shell.gas.*quantity - after.gas.*quantity;
    if (fall_in * fall_out <= 0) continue;
    const double slope = (fall_in + fall_out) / (after.middle() - before.middle());
    const double fall = std::copysign(
        std::min({std::abs(slope) * shell.width() / 2, std::abs(fall_in) / second_share,
                  std::abs(fall_out) / first_share}),
        slope);
    first.gas.*quantity = std::max(0.0, shell.gas.*quantity + fall * second_share);
    second.gas.*quantity = std::max(0.0, shell.gas.*quantity - fall * first_share);
  }
  // Helium's three slopes must cancel, so HeII takes up the other two; failing that, none is used.
  bool valid = true;
  for (Gas* gas : {&first.gas, &second.gas}) {
    gas->x_heii =
        shell.gas.x_heii + (shell.gas.x_hei - gas->x_hei) + (shell.gas.x_heiii - gas->x_heiii);
    valid = valid && gas->x_heii >= 0;
  }
  if (!valid) {
    for (const auto quantity : {&Gas::x_hei, &Gas::x_heii, &Gas::x_heiii}) {
      first.gas.*quantity = second.gas.*quantity = shell.gas.*quantity;
    }
  }
  return {first, second};
}

}  // namespace

double Spacing::widest(double inner, double outer) const {
  const auto near = [&](double radius, double width) {
    return std::max({width, growth * (inner - radius), growth * (radius - outer)});
  };
  double width = near(front_mpc, width_at_front_mpc);
  if (inner < front_mpc) width = std::min(width, growth / 3 * front_mpc);
  if (helium_front_mpc > 0) {
    width = std::min(width, near(helium_front_mpc, growth / 5 * helium_front_mpc));
  }
  return width;
}

void remesh(std::vector<Shell>& shells, const Spacing& spacing) {
  std::size_t kept = 0;
  for (std::size_t i = 1; i < shells.size(); ++i) {
    const double inner = shells[kept].inner;
    const double outer = shells[i].outer;
    // The margin keeps a pair from being merged and split by turns.
    if (outer - inner < 0.8 * spacing.widest(inner, outer)) {
      shells[kept] = merged(shells[kept], shells[i]);
    } else {
      shells[++kept] = shells[i];
    }
  }
  shells.resize(kept + 1);

  for (std::size_t i = 0; i < shells.size(); ++i) {
    while (shells[i].width() > spacing.widest(shells[i].inner, shells[i].outer)) {
      const auto [first, second] =
          halves(shells[i > 0 ? i - 1 : 0], shells[i], shells[std::min(i + 1, shells.size() - 1)]);
      shells[i] = first;
      shells.insert(shells.begin() + static_cast<std::ptrdiff_t>(i) + 1, second);
    }
  }
}

}  // namespace reion::profile
