#pragma once

#include <string>
#include <vector>

#include "cli/commands.hpp"
#include "reion/io/hdf5/products.hpp"
#include "reion/pipeline/simulate.hpp"

namespace reion::cli {

enum class MainArray : bool { brightness, neutral_fraction };

/// The files that a subcommand was asked for.
class Outputs {
 public:
  /// Refuses, before any work, files that cannot be written or that would replace one of the
  /// inputs.
  Outputs(const ModelArguments& arguments, MainArray main,
          const std::vector<std::string>& input_fields, std::vector<std::string> input_files = {});

  /// Whether they need more than the main array.
  [[nodiscard]] bool want_every_product() const { return hdf5_ || !picture_.empty(); }

  /// Writes the files, and adds them and the product's summary to `report`.
  template <class Product>
  void write(const Product& product, const Json& configuration, Report& report) const;

 private:
  std::string output_;
  std::string picture_;
  MainArray main_;
  bool hdf5_;
};

}  // namespace reion::cli
