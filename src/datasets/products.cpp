#include "reion/datasets/products.hpp"

#include <algorithm>
#include <cmath>

#include "reion/core/random.hpp"
#include "reion/statistics/chunks.hpp"
#include "reion/statistics/lognormal.hpp"
#include "reion/statistics/power_spectrum.hpp"

namespace reion {
namespace {

using Kind = DataProduct::Kind;
using Of = DataProduct::Of;

Box with_planes(Box box, Index planes) {
  box.length_mpc[2] = box.cell_mpc(2) * static_cast<double>(planes);
  box.cells[2] = planes;
  return box;
}

/// One product of one sky.
class Measurement {
 public:
  Measurement(const DataProduct& product, const Sky& sky, View<const float> field,
              Workspace& workspace, Sample& sample)
      : product_(product), sky_(sky), workspace_(workspace), sample_(sample) {
    if (product.kind == Kind::history) return;
    require(field.data() != nullptr, "products.", product.name,
            " needs a field that this input does not have");
    const Index planes = product.planes > 0 ? product.planes : sky.box.cells[2];
    product.require_planes(sky.box.cells[2]);
    box_ = with_planes(sky.box, planes);
    field_ = field.sliced(2, 0, planes);
  }

  void run() {
    switch (product_.kind) {
      case Kind::slices:
        return slices();
      case Kind::power:
        return power();
      case Kind::bubbles:
        return bubbles();
      case Kind::history:
        return history();
      case Kind::cube:
        return cube();
    }
  }

 private:
  [[nodiscard]] std::string units(const char* of_brightness) const {
    return product_.field == Of::brightness ? of_brightness : "";
  }

  float* add(const std::string& suffix, std::vector<Index> shape, io::Labels labels) {
    Index size = 1;
    for (const Index length : shape) size *= length;
    const auto [entry, fresh] = sample_.arrays.try_emplace(
        product_.name + suffix,
        SampleArray{std::move(shape), std::vector<float>(size), std::move(labels)});
    require(fresh, "two products would write the array ", entry->first);
    return entry->second.values.data();
  }

  /// Row `row` of an array that has a row for each chunk, or is that row if there is one chunk.
  void put(const std::string& suffix, Index row, std::span<const double> values,
           io::Labels labels) {
    std::vector shape{std::ssize(values)};
    if (product_.count > 1) {
      shape.insert(shape.begin(), product_.count);
      labels.axes = "chunk," + labels.axes;
    }
    if (row == 0) add(suffix, shape, labels);
    std::ranges::transform(values,
                           &sample_.arrays[product_.name + suffix].values[row * values.size()],
                           [](double x) { return static_cast<float>(x); });
  }

  [[nodiscard]] float redshift_of(Index plane) const {
    return static_cast<float>(sky_.redshifts[sky_.is_lightcone ? plane : 0]);
  }

  void slices() {
    const auto [rows, columns, planes] = box_.cells;
    const Index count = product_.count;
    float* next = add("", {count, rows, columns}, {units("mK"), "slice,x,y"});
    float* redshifts = add("_redshift", {count}, {"", "slice"});
    for (Index n = 0; n < count; ++n) {
      const Index plane = count > 1 ? n * (planes - 1) / (count - 1) : 0;
      redshifts[n] = redshift_of(plane);
      const Index repeat = product_.shift_repeats && sky_.period > 0 ? plane / sky_.period : 0;
      RandomStream random(sky_.seed, repeat);
      const Index down = repeat > 0 ? random.below(rows) : 0;
      const Index across = repeat > 0 ? random.below(columns) : 0;
      for (Index i = 0; i < rows; ++i) {
        for (Index j = 0; j < columns; ++j)
          *next++ = field_(wrap_nearby(i + down, rows), wrap_nearby(j + across, columns), plane);
      }
    }
  }

  /// Calls `measure(number, chunk)`.
  template <class Measure>
  void for_chunks(const Measure& measure) {
    float* redshifts = add("_redshift", {product_.count}, {"", "chunk"});
    for (Index n = 0; const Chunk& chunk : split_into_chunks(box_, product_.count)) {
      redshifts[n] = redshift_of(chunk.first_slice + chunk.slices() / 2);
      measure(n++, chunk);
    }
  }

  void power() {
    for_chunks([&](Index n, const Chunk& chunk) {
      const WavenumberBins bins = product_.edges_per_mpc.empty()
                                      ? WavenumberBins::logarithmic(chunk.box, product_.bins)
                                      : WavenumberBins{product_.edges_per_mpc};
      const PowerSpectrum spectrum = power_spectrum(chunk.of(field_), chunk.box, bins, workspace_);
      put("", n, spectrum.delta2, {units("mK^2"), "k"});
      put("_k", n, spectrum.k_per_mpc, {"1/Mpc", "k"});
    });
  }

  void bubbles() {
    for_chunks([&](Index n, const Chunk& chunk) {
      const Region ionized(chunk.of(field_), chunk.box, {.side = Side::at_or_below}, workspace_);
      const bool periodic = !sky_.is_lightcone && chunk.box == sky_.box;
      const BubbleSizes sizes = mean_free_path(
          ionized,
          {.rays = product_.rays, .seed = sky_.seed, .periodic = periodic, .bins = product_.bins},
          workspace_);
      const auto [curve, converged, residual] = fit_lognormal(sizes);
      put("", n, sizes.r_dp_dr, {"", "r"});
      put("_r", n, sizes.r_mpc, {"Mpc", "r"});
      put("_fit", n,
          std::array{curve.a, curve.mu, curve.sigma, converged ? 1.0 : 0.0, sizes.mean_r_mpc},
          {"Mpc", "a|mu|sigma|converged|mean_r"});
    });
  }

  void history() {
    require(sky_.history != nullptr, "products.", product_.name, " needs a simulated lightcone");
    put("", 0, sky_.history->mean_x_hi, {"", "node"});
    put("_redshift", 0, sky_.history->redshift, {"", "node"});
  }

  void cube() {
    const Shape& cells = box_.cells;
    copy<float>(field_, {add("", {cells.begin(), cells.end()}, {units("mK"), "x,y,slice"}), cells},
                workspace_);
    float* redshifts = add("_redshift", {cells[2]}, {"", "slice"});
    for (Index plane = 0; plane < cells[2]; ++plane) redshifts[plane] = redshift_of(plane);
  }

  const DataProduct& product_;
  const Sky& sky_;
  Workspace& workspace_;
  Sample& sample_;
  Box box_;
  View<const float> field_;
};

}  // namespace

void DataProduct::require_planes(Index available) const {
  require(planes <= available, "products.", name, ".planes is ", planes,
          ", but the line of sight has ", available);
  require(count <= (planes > 0 ? planes : available), "products.", name, " has ", count,
          " slices or chunks, which is more than its planes");
}

DataProduct DataProduct::read(Section& section, const std::string& name, bool of_lightcone) {
  const std::vector<std::string> kinds{"slices", "power", "bubbles", "history", "cube"};
  const auto named = static_cast<std::size_t>(std::ranges::find(kinds, name) - kinds.begin());
  require(named < kinds.size() || section.has("kind"), "products.", name,
          R"( needs a "kind": slices, power, bubbles, history or cube)");
  const std::array<std::string_view, 6> taken{"index",      "density_seed", "sample_seed",
                                              "parameters", "labels",       "rejected"};
  require(!name.empty() && name.find_first_of("/.") == std::string::npos &&
              std::ranges::count(taken, name) == 0,
          "a product cannot be called \"", name, '"');
  DataProduct product{
      .name = name, .kind = static_cast<Kind>(section.choose("kind", kinds, named % kinds.size()))};
  if (product.kind == Kind::history) {
    require(of_lightcone, "products.", name, " needs a lightcone");
    return product;
  }
  section.read("planes", product.planes);
  if (product.kind == Kind::bubbles) {
    product.field = Of::neutral_fraction;
    section.read("rays", product.rays);
    section.read("bins", product.bins);
    require_between(join("products.", name, ".rays"), static_cast<double>(product.rays), 1,
                    MeanFreePathOptions::max_rays);
  } else {
    product.field =
        static_cast<Of>(section.choose("field", {"brightness", "neutral_fraction", "density"}));
    if (product.field == Of::brightness) section.read("telescope", product.telescope);
  }
  if (product.kind == Kind::slices) {
    product.count = of_lightcone ? 30 : 1;
    section.read("count", product.count);
    section.read("shift_repeats", product.shift_repeats);
  } else if (product.kind != Kind::cube) {
    section.read("chunks", product.count);
  }
  if (product.kind == Kind::power) {
    product.bins = 8;
    if (section.has("edges_per_mpc")) {
      section.read("edges_per_mpc", product.edges_per_mpc);
      WavenumberBins{product.edges_per_mpc}.validate();
    } else {
      section.read("bins", product.bins);
      require(product.bins > 0, "products.", name, ".bins is 0, but must be positive");
    }
  }
  require(product.count > 0, "products.", name, " needs at least one slice or chunk");
  return product;
}

void measure_products(std::span<const DataProduct> products, const Sky& sky,
                      const Configuration& configuration, Workspace& workspace, Sample& sample) {
  std::optional<ScratchField<float>> observed;
  for (const DataProduct& product : products) {
    if (product.telescope && !observed) {
      const View<float> field = observed.emplace(sky.box.cells, workspace).view();
      copy(sky.brightness_mk, field, workspace);
      const auto& [telescope, sensitivity, settings] = configuration.telescope;
      MockOptions mock = settings;
      mock.seed = RandomStream(sky.seed, ~mock.seed)();
      if (sky.is_lightcone) {
        observe_lightcone(field, sky.box, sky.redshifts, telescope, configuration.cosmology, mock,
                          workspace);
      } else {
        observe_box(field, sky.box, sky.redshifts[0], telescope, configuration.cosmology, mock,
                    workspace);
      }
    }
    const std::array<View<const float>, 3> fields{
        product.telescope ? observed->view() : sky.brightness_mk, sky.neutral_fraction,
        sky.density};
    Measurement(product, sky, fields[static_cast<std::size_t>(product.field)], workspace, sample)
        .run();
  }
}

Sky fit_sky(const std::string& name, Sky sky, std::span<const DataProduct> products,
            const Configuration& configuration) {
  const Box& wanted = configuration.box;
  require(sky.is_lightcone == configuration.lightcone.has_value(), name,
          sky.is_lightcone ? " is a lightcone, but a box is needed"
                           : " is a box at one redshift, but a lightcone is needed");
  for (int axis = 0; axis < 3; ++axis) {
    require(std::abs(sky.box.cell_mpc(axis) / wanted.cell_mpc(axis) - 1) < 0.01, name,
            " has cells of ", sky.box.cell_mpc(axis), " Mpc along axis ", axis, ", but ",
            wanted.cell_mpc(axis), " Mpc are needed");
    require(sky.box.cells[axis] == wanted.cells[axis] || (sky.is_lightcone && axis == 2), name,
            " has ", sky.box.cells[axis], " cells along axis ", axis, ", but ", wanted.cells[axis],
            " are needed");
  }
  // Enough for another code's slices and cosmology.
  const auto near = [](double z, double other) {
    return std::abs(z - other) <= 0.005 * (1 + other);
  };
  if (!sky.is_lightcone) {
    require(near(sky.redshifts[0], configuration.redshift), name, " is at redshift ",
            sky.redshifts[0], ", but ", configuration.redshift, " is needed");
    return sky;
  }
  const LightconeOptions& options = configuration.lightcone.value();
  const std::vector<double> redshifts =
      LightconeGeometry(configuration.cosmology, wanted, options.z_min, options.z_max, options.step)
          .slice_redshift;
  Index planes = 1;
  for (const DataProduct& product : products)
    planes = std::max(planes, product.planes > 0 ? std::min(product.planes, std::ssize(redshifts))
                                                 : std::ssize(redshifts));
  if (sky.redshifts.front() > sky.redshifts.back())
    fail(name, " has its highest redshift first, but needs its lowest");
  const Index first = std::ranges::min_element(
                          sky.redshifts, {}, [&](double z) { return std::abs(z - redshifts[0]); }) -
                      sky.redshifts.begin();
  require(first + planes <= sky.box.cells[2] && near(sky.redshifts[first], redshifts[0]) &&
              near(sky.redshifts[first + planes - 1], redshifts[planes - 1]),
          name, " has ", sky.box.cells[2], " slices from redshift ", sky.redshifts.front(), " to ",
          sky.redshifts.back(), ", but ", planes, " from ", redshifts[0], " to ",
          redshifts[planes - 1], " are needed");
  sky.box = with_planes(sky.box, planes);
  sky.redshifts = sky.redshifts.subspan(first, planes);
  sky.brightness_mk = sky.brightness_mk.sliced(2, first, planes);
  return sky;
}

}  // namespace reion
