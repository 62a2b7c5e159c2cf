#include <optional>

#include "c/guard.hpp"
#include "reion/density/perturb.hpp"
#include "reion/ionization/ionize.hpp"
#include "reion/pipeline/configuration.hpp"
#include "reion/signal/brightness.hpp"
#include "reion/statistics/mean_free_path.hpp"
#include "reion/statistics/power_spectrum.hpp"

using namespace reion;
using c::given;

struct reion_context {
  Configuration configuration;
  Workspace workspace;
  std::optional<std::vector<Halo>> halos;
};

namespace {

template <Real T>
View<T> view_of(const char* name, const reion_field* field) {
  require(given(name, field)->type == sizeof(T), name, " is of another type than the first field");
  return {static_cast<T*>(given(name, field->data)), std::to_array(field->shape),
          std::to_array(field->strides)};
}

/// Calls `work(view, box)` in the field's precision.
template <class Work>
reion_status on_field(reion_context* context, const char* name, const reion_field* field,
                      const Work& work) {
  return c::guard([&] {
    const Box box{std::to_array(given(name, field)->shape),
                  given("the context", context)->configuration.box.length_mpc};
    box.validate();
    if (field->type == REION_FLOAT) return work(view_of<float>(name, field), box);
    require(field->type == REION_DOUBLE, name, " must hold floats or doubles");
    work(view_of<double>(name, field), box);
  });
}

template <class T>
void write_if_wanted(const std::vector<T>& values, T* out) {
  if (out != nullptr) std::ranges::copy(values, out);
}

}  // namespace

reion_field reion_float_field(float* data, int64_t n0, int64_t n1, int64_t n2) {
  return {data, REION_FLOAT, {n0, n1, n2}, {n1 * n2, n2, 1}};
}

reion_field reion_double_field(double* data, int64_t n0, int64_t n1, int64_t n2) {
  return {data, REION_DOUBLE, {n0, n1, n2}, {n1 * n2, n2, 1}};
}

reion_status reion_create(const char* configuration, int threads, reion_context** context) {
  return c::guard([&] {
    *given("the context", context) = nullptr;
    Configuration read(parse_json(given("the configuration", configuration), "the configuration"));
    require(read.spin_temperature == SpinTemperature::saturated && read.linear_field.empty(),
            "spin_temperature and density.linear_field cannot be set from C or Fortran");
    *context = new reion_context{std::move(read), Workspace(threads)};
  });
}

void reion_destroy(reion_context* context) { delete context; }

reion_status reion_density(reion_context* context, double redshift, const reion_field* density) {
  return on_field(context, "the density", density, [&]<Real T>(View<T> cells, const Box& box) {
    const Configuration& c = context->configuration;
    perturb(InitialConditions<T>(c.cosmology, box, c.seed, context->workspace, c.density), redshift,
            cells, context->workspace);
  });
}

reion_status reion_set_halos(reion_context* context, int64_t count, const double* rows) {
  return c::guard([&] {
    std::optional<std::vector<Halo>> halos;
    if (count >= 0)
      halos = halos_of({count > 0 ? given("the halos", rows) : rows, 4 * std::size_t(count)});
    given("the context", context)->halos = std::move(halos);
  });
}

reion_status reion_ionize(reion_context* context, double redshift, const reion_field* density,
                          const reion_field* neutral_fraction, double* mean) {
  return on_field(context, "the density", density, [&]<Real T>(View<T> cells, const Box& box) {
    const Configuration& c = context->configuration;
    Snapshot<T> snapshot(c.cosmology, box, redshift, cells, context->workspace);
    snapshot.set_halo_seed(c.seed);
    if (context->halos) snapshot.set_halos({box, *context->halos});
    const View<T> x_hi = view_of<T>("the neutral fraction", neutral_fraction);
    require(x_hi.data() != cells.data(), "the neutral fraction would overwrite the density");
    const double result = ionize(c.model.in_precision<T>(), snapshot, x_hi);
    snapshot.require_halos_used();
    if (mean != nullptr) *mean = result;
  });
}

reion_status reion_brightness(reion_context* context, double redshift, const reion_field* density,
                              const reion_field* neutral_fraction,
                              const reion_field* brightness_mk) {
  return on_field(context, "the density", density, [&]<Real T>(View<T> cells, const Box& box) {
    const Configuration& c = context->configuration;
    Snapshot<T> snapshot(c.cosmology, box, redshift, cells, context->workspace);
    brightness_of_own_fraction(snapshot, view_of<T>("the neutral fraction", neutral_fraction),
                               view_of<T>("the brightness", brightness_mk), {c.redshift_space});
  });
}

reion_status reion_power_spectrum(reion_context* context, const reion_field* field, int64_t bins,
                                  const double* edges_per_mpc, double* k_per_mpc, double* delta2,
                                  int64_t* modes) {
  return on_field(context, "the field", field, [&](auto cells, const Box& box) {
    require_between("bins", static_cast<double>(bins), 1, WavenumberBins::max_count);
    const PowerSpectrum spectrum = power_spectrum(
        cells, box,
        edges_per_mpc != nullptr ? WavenumberBins{{edges_per_mpc, edges_per_mpc + bins + 1}}
                                 : WavenumberBins::logarithmic(box, bins),
        context->workspace);
    write_if_wanted(spectrum.k_per_mpc, k_per_mpc);
    write_if_wanted(spectrum.delta2, delta2);
    write_if_wanted(spectrum.modes, modes);
  });
}

reion_status reion_bubble_sizes(reion_context* context, const reion_field* neutral_fraction,
                                int64_t rays, int64_t bins, double* r_mpc, double* r_dp_dr,
                                double* mean_r_mpc) {
  return on_field(
      context, "the neutral fraction", neutral_fraction, [&](auto x_hi, const Box& box) {
        require_positive("bins", static_cast<double>(bins));
        const Region ionized(x_hi, box, {.side = Side::at_or_below}, context->workspace);
        const BubbleSizes sizes = mean_free_path(
            ionized, {.rays = rays, .seed = context->configuration.seed, .bins = bins},
            context->workspace);
        write_if_wanted(sizes.r_mpc, r_mpc);
        write_if_wanted(sizes.r_dp_dr, r_dp_dr);
        if (mean_r_mpc != nullptr) *mean_r_mpc = sizes.mean_r_mpc;
      });
}
