#include <algorithm>

#include "datasets/store.hpp"
#include "reion/core/grid.hpp"
#include "reion/datasets/given_brightness.hpp"
#include "reion/io/named_table.hpp"

namespace reion {
namespace {

/// A row for each field, by its number.
Json read_rows(const std::filesystem::path& path) {
  const io::NamedTable table(path, {"file"});
  std::vector<std::string> names = table.names();
  // A column without a digit holds remarks.
  std::erase_if(names, [&](const std::string& name) {
    for (Index row = 0; row < table.rows(); ++row) {
      if (table.text(row, name).find_first_of("0123456789") != std::string::npos) return false;
    }
    return true;
  });
  Json rows = Json::object();
  for (Index row = 0; row < table.rows(); ++row) {
    require(!table.text(row, "file").empty(), table.place(row), " names no file");
    Json& entry =
        rows[std::to_string(row)] = {{"file", table.text(row, "file")}, {"labels", Json::object()}};
    for (const std::string& name : names) {
      if (name == "density_seed") {
        const double seed = table.number(row, name);
        require(seed >= 0 && seed <= 0x1p53 && seed == std::floor(seed), table.place(row),
                ": density_seed must be a whole number from 0 to 2^53");
        entry[name] = static_cast<std::uint64_t>(seed);
      } else if (name != "file") {
        require(name.find('/') == std::string::npos, path.string(), ": a label cannot be called \"",
                name, '"');
        entry["labels"][name] = table.number(row, name);
      }
    }
  }
  return rows;
}

}  // namespace

GenerationSummary import_data_set(const DataSetPlan& plan, const std::filesystem::path& table,
                                  const std::filesystem::path& folder, Workspace& workspace,
                                  const GenerationOptions& options) {
  options.shard.validate();
  workspace.require_cpu("an import");
  const Json rows = read_rows(table);
  Json configuration = plan.resolved();
  configuration.update({{"count", rows.size()}, {"imported", rows}});
  // A brightness has no history, and the plan of a simulated set should serve here too.
  std::vector<DataProduct> products;
  for (const DataProduct& product : plan.products()) {
    if (product.kind == DataProduct::Kind::history) {
      configuration["products"].erase(product.name);
    } else {
      products.push_back(product);
    }
  }
  require(!products.empty(), "an import has no histories, so it needs another product");
  const SampleMaker make = [&](Index index) {
    const Json& row = rows[std::to_string(index)];
    const std::string field = (table.parent_path() / row["file"].get<std::string>()).string();
    Sample sample{{.index = index,
                   .density_seed = row.value("density_seed", plan.density_seed(index)),
                   .labels = row["labels"].get<NamedValues>()}};
    const GivenBrightness file(field, plan.typical());
    summarise<float>(field, file.brightness_mk, workspace);
    measure_products(products,
                     fit_sky(field, file.sky(plan.sample_seed(index)), products, plan.typical()),
                     plan.typical(), workspace, sample);
    return sample;
  };
  // So that a table that does not fit leaves no folder.
  make(0);
  Store store(folder, configuration);
  return fill(store, store.missing(options.shard), {&make, 1},
              {.memory_bytes = coeval_bytes<float>({}, plan.typical().box)}, std::ssize(rows),
              options);
}

}  // namespace reion
