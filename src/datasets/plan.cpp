#include "reion/datasets/plan.hpp"

#include <algorithm>
#include <utility>

#include "datasets/seeds.hpp"

namespace reion {
namespace {

constexpr std::array own_keys{"count", "priors", "sampling", "density_seeds", "accept", "products"};

/// Refuses an unknown key at the top, with suggestions from a data set's keys and a simulation's.
void refuse_unknown_keys(Section& root) {
  const Configuration usual(Json::object());
  for (const auto& entry : usual.resolved.items()) std::ignore = root.has(entry.key());
  for (const char* key : {"lightcone", "precision"}) std::ignore = root.has(key);
  for (const char* key : own_keys) std::ignore = root.has(key);
  root.refuse_unknown_keys();
}

/// The keys of a section whose user names them. Null leaves one out.
std::vector<std::string> given_keys(Section& section) {
  std::vector<std::string> keys = section.keys();
  std::erase_if(keys, [&](const std::string& key) { return !section.has(key); });
  return keys;
}

Json::json_pointer pointer_to(std::string dotted) {
  require(dotted.find_first_of("/~") == std::string::npos, "\"", dotted, "\" is not a dotted key");
  std::ranges::replace(dotted, '.', '/');
  return Json::json_pointer('/' + dotted);
}

Prior read_prior(Section& section, const std::string& key) {
  const std::array<std::string, 3> kinds{"uniform", "log_uniform", "truncated_normal"};
  const auto given =
      std::ranges::count_if(kinds, [&](const std::string& kind) { return section.has(kind); });
  section.refuse_unknown_keys();
  require(given == 1, "the prior of ", key,
          " needs one of uniform, log_uniform and truncated_normal");
  const std::string& kind =
      *std::ranges::find_if(kinds, [&](const std::string& name) { return section.has(name); });
  std::vector<double> x;
  section.read(kind, x);
  try {
    if (kind == "truncated_normal") {
      require(x.size() == 4, "it takes [mean, sigma, low, high]");
      return Prior::truncated_normal(x[0], x[1], x[2], x[3]);
    }
    require(x.size() == 2, "it takes [low, high]");
    return kind == "uniform" ? Prior::uniform(x[0], x[1]) : Prior::log_uniform(x[0], x[1]);
  } catch (const std::invalid_argument& error) {
    fail("the prior of ", key, ": ", error.what());
  }
}

}  // namespace

DataSetPlan::DataSetPlan(const Json& json, Registry registry)
    : registry_(std::move(registry)), simulation_(json) {
  Section root(json, resolved_);
  root.read("count", count_);
  require(count_ >= 1 && count_ <= max_count, "count is ", count_, ", but must lie between 1 and ",
          max_count);
  sobol_ = root.choose("sampling", {"random", "sobol"}) == 1;
  if (root.has("density_seeds") && json["density_seeds"].is_number()) {
    root.read("density_seeds", densities_);
    require(densities_ > 0,
            R"(density_seeds is 0, but must be "new", "shared" or how many there are)");
  } else {
    densities_ = static_cast<Index>(root.choose("density_seeds", {"new", "shared"}));
  }
  read_priors(root);
  try {
    read_simulation();
  } catch (const std::invalid_argument& error) {
    if (std::string_view(error.what()).starts_with("unknown key")) refuse_unknown_keys(root);
    throw;
  }
  read_rule(root);
  read_products(root);
  resolved_.update(typical().resolved);
}

void DataSetPlan::read_priors(Section& root) {
  root.within("priors", [&](Section& priors) {
    for (const std::string& key : given_keys(priors)) {
      priors.within(key, [&](Section& section) { priors_.emplace(key, read_prior(section, key)); });
      require(!key.starts_with("lightcone.") && key != "box.cells" && key != "seed", key,
              " must be the same in every sample, and so can have no prior");
    }
  });
}

void DataSetPlan::read_simulation() {
  if (simulation_.is_null()) simulation_ = Json::object();
  for (const char* key : own_keys) simulation_.erase(key);
  NamedValues medians;
  for (const auto& [key, prior] : priors_) medians[key] = prior.quantile(0.5);
  try {
    typical_ = configuration(medians);
  } catch (const std::invalid_argument&) {
    // A prior may reach into values that fail, but not name a key that does not exist.
    typical_ = configuration({});
    for (const auto& entry : priors_) {
      if (!typical_->resolved.value(pointer_to(entry.first), Json()).is_number_float()) throw;
    }
  }
  require(!typical().double_precision.value_or(false), "data sets are made in single precision");
  require(typical().linear_field.empty(),
          "a data set's densities come from seeds, not from density.linear_field");
}

void DataSetPlan::read_rule(Section& root) {
  root.within("accept", [&](Section& section) {
    std::vector<std::string> labels{"mean_x_hi"};
    if (typical().lightcone) labels = {"z25", "z50", "z75", "delta_z"};
    for (const std::string& label : labels) {
      if (!section.has(label)) continue;
      std::vector<double> range;
      section.read(label, range);
      require(range.size() == 2 && range[0] <= range[1], "accept.", label, " must be [low, high]");
      accepted_[label] = {range[0], range[1]};
    }
  });
}

void DataSetPlan::read_products(Section& root) {
  const bool lightcone = typical().lightcone.has_value();
  root.within("products", [&](Section& products) {
    std::vector<std::string> names = given_keys(products);
    if (names.empty())
      names = lightcone ? std::vector<std::string>{"history", "slices"}
                        : std::vector<std::string>{"power"};
    for (const std::string& name : names) {
      products.within(name, [&](Section& section) {
        products_.push_back(DataProduct::read(section, name, lightcone));
      });
    }
  });
  const bool depth_varies = lightcone && std::ranges::any_of(priors_, [](const auto& entry) {
                              return entry.first.starts_with("box.") ||
                                     entry.first == "cosmology.h" ||
                                     entry.first == "cosmology.omega_m";
                            });
  for (const DataProduct& product : products_) {
    const bool has_depth = product.kind == DataProduct::Kind::cube ||
                           (product.kind == DataProduct::Kind::bubbles && product.bins == 0);
    require(!depth_varies || !has_depth || product.planes > 0,
            "the priors change the number of slices, so products.", product.name,
            " needs its planes");
    for (const char* suffix : {"_redshift", "_k", "_r", "_fit"}) {
      require(std::ranges::count(products_, product.name + suffix, &DataProduct::name) == 0,
              "a product cannot be called \"", product.name, suffix, "\" beside \"", product.name,
              '"');
    }
  }
}

std::uint64_t DataSetPlan::density_seed(Index index) const {
  const Index field = densities_ > 0 ? index % densities_ : index;
  if (densities_ > 0 && field == 0) return typical().seed;
  // Below 2⁵³, so that any program's JSON holds it.
  return seed_for(Purpose::densities, typical().seed, field) >> 11U;
}

std::uint64_t DataSetPlan::sample_seed(Index index) const {
  return seed_for(Purpose::samples, typical().seed, index);
}

NamedValues DataSetPlan::draw(Index index, Index attempt) const {
  const std::uint64_t seed = seed_for(Purpose::draws, typical().seed, attempt);
  std::vector<double> shares(priors_.size());
  if (sobol_) {
    shares = sobol_point(shares.size(), index, seed);
  } else {
    std::ranges::generate(
        shares, [random = RandomStream(seed, index)]() mutable { return random.uniform(); });
  }
  NamedValues parameters;
  for (std::size_t i = 0; const auto& [key, prior] : priors_)
    parameters[key] = prior.quantile(shares[i++]);
  return parameters;
}

Configuration DataSetPlan::configuration(const NamedValues& parameters) const {
  Json json = simulation_;
  for (const auto& [key, value] : parameters) set_value(json, key + '=' + Json(value).dump());
  const bool same_universe = typical_ && std::ranges::none_of(parameters, [](const auto& entry) {
                               return entry.first.starts_with("cosmology.");
                             });
  return Configuration(json, registry_, same_universe ? &*typical_ : nullptr);
}

}  // namespace reion
