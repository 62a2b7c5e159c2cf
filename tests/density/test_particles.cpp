#include <limits>

#include "reion/density/particles.hpp"
#include "support/fields.hpp"

using namespace reion;
using namespace reion::test;

namespace {

struct Body {
  std::array<double, 3> position;
  int id;
  float mass;
  float velocity;
};

HostParticles particles_of(const std::vector<Body>& bodies) {
  return {.count = std::ssize(bodies),
          .position = xyz_columns(bodies[0].position.data(), sizeof(Body)),
          .mass = {&bodies[0].mass, sizeof(Body)}};
}

struct Deposited {
  Field<double> density;
  Field<double> velocity;
};

Deposited deposited(const std::vector<Body>& bodies, const Box& box, int threads = 2) {
  Workspace workspace(threads);
  Deposited fields{make_field<double>(box.cells), make_field<double>(box.cells)};
  deposit_particles(particles_of(bodies), {.along_axis = {&bodies[0].velocity, sizeof(Body)}}, box,
                    fields.density, fields.velocity, workspace);
  return fields;
}

std::vector<Body> scattered(int count, const Box& box) {
  RandomStream random(3);
  std::vector<Body> bodies(count);
  for (Body& body : bodies) {
    for (int axis = 0; axis < 3; ++axis) {
      body.position[axis] = random.uniform(-0.2, 1.2) * box.length_mpc[axis];
    }
    body.mass = static_cast<float>(random.uniform(1, 2));
    body.velocity = static_cast<float>(random.uniform(-1, 1));
  }
  return bodies;
}

}  // namespace

TEST_CASE("A particle fills its own cell from the centre, and eight from the box's corner") {
  const Box box{.cells = {3, 4, 5}, .length_mpc = {3, 8, 20}};
  const auto [density, velocity] =
      deposited({{{1.5, 3, 10}, 0, 1, 8}, {{1.5, 3, 10}, 1, 3, 4}, {{3, 0, 20}, 2, 8, -2}}, box);
  CHECK_THAT(density(1, 1, 2), WithinAbs(19, 1e-12));
  CHECK(velocity(1, 1, 2) == 5);
  CHECK_THAT(density(2, 0, 4), WithinAbs(4, 1e-12));
  CHECK(velocity(0, 3, 0) == -2);
  CHECK(density(1, 1, 1) == -1);
  CHECK(velocity(1, 1, 1) == 0);
}

TEST_CASE("A deposit is the sum of the particles' periodic triangles") {
  const Box box{.cells = GENERATE(Shape{5, 4, 3}, Shape{1, 2, 7}, Shape{6, 1, 1}),
                .length_mpc = {10, 7, 3}};
  const std::vector<Body> bodies = scattered(100, box);
  double total = 0;
  for (const Body& body : bodies) total += body.mass;
  const auto fields = deposited(bodies, box);
  for_each_cell(box.cells, [&](Index i, Index j, Index k) {
    double mass = 0;
    double momentum = 0;
    for (const Body& body : bodies) {
      double share = body.mass;
      for (int axis = 0; axis < 3; ++axis) {
        const double offset = body.position[axis] / box.cell_mpc(axis) - Shape{i, j, k}[axis] - 0.5;
        double along = 0;
        for (int image = -2; image <= 2; ++image) {
          along += std::max(0.0, 1 - std::abs(offset + image * box.cells[axis]));
        }
        share *= along;
      }
      mass += share;
      momentum += share * body.velocity;
    }
    CHECK_THAT(fields.density(i, j, k), WithinAbs(mass / total * box.size() - 1, 1e-12));
    CHECK_THAT(fields.velocity(i, j, k), WithinAbs(momentum / mass, 1e-12));
  });
}

TEST_CASE("A deposit of several batches has the same bits on any threads", "[slow]") {
  const Box box{.cells = {15, 16, 9}, .length_mpc = {10, 7, 3}};
  std::vector<Body> bodies = scattered(1200000, box);
  const Deposited one = deposited(bodies, box, 1);
  const Deposited three = deposited(bodies, box, 3);
  CHECK(difference(one.density, three.density).max == 0);
  CHECK(difference(one.velocity, three.velocity).max == 0);
  CHECK_THAT(size_of(one.density).mean, WithinAbs(0, 1e-13));
  std::ranges::reverse(bodies);
  CHECK(difference(one.density, deposited(bodies, box).density).max < 1e-12);
}

TEST_CASE("Particles read alike from any layout, precision and unit") {
  const Box box = Box::cube(4, 8);
  const std::vector<float> rows{1, 2.5, 3, 4, 5, 7.25};
  const std::vector<double> columns{2, 8, 5, 10, 6, 14.5};
  Workspace workspace;
  Field<float> first = make_field<float>(box.cells);
  Field<double> turned = make_field<double>(box.cells);
  const auto second = View<double>::fortran(turned.data(), box.cells);
  deposit_particles({.count = 2, .position = xyz_columns(rows.data())}, box, first, workspace);
  deposit_particles(
      {.count = 2, .position = {&columns[0], &columns[2], &columns[4]}, .position_unit_mpc = 0.5},
      box, second, workspace);
  CHECK(first(0, 1, 1) == 23);
  CHECK(difference(first, second).max == 0);
}

TEST_CASE("Bad particles are refused") {
  const Box box = Box::cube(4, 8);
  const auto refuses = [&](const Body& body, const char* cause) {
    CHECK_THROWS_WITH(deposited({{{1, 1, 1}, 0, 0, 0}, body}, box), ContainsSubstring(cause));
  };
  const float nan = std::numeric_limits<float>::quiet_NaN();
  refuses({{nan, 1, 1}, 0, 1, 0}, "particle 1 is at nan Mpc along axis 0");
  refuses({{1, 1, 4000}, 0, 1, 0}, "4000 Mpc along axis 2");
  refuses({{1, 1, 1}, 0, -1, 0}, "mass of -1");
  refuses({{1, 1, 1}, 0, 1, nan}, "velocity of nan");
  refuses({{1, 1, 1}, 0, 0, 0}, "total mass is 0");
  Workspace workspace;
  Field<float> density = make_field<float>(box.cells);
  CHECK_THROWS_WITH(deposit_particles({}, box, density, workspace),
                    ContainsSubstring("0 particles"));
  CHECK_THROWS_WITH(deposit_particles({.count = 1}, box, density, workspace),
                    ContainsSubstring("need positions"));
}
