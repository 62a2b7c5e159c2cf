#include "cli/outputs.hpp"

#include <fmt/format.h>

#include <deque>
#include <filesystem>

#include "picture/panels.hpp"
#include "reion/core/atomic_file.hpp"
#include "reion/core/input_file.hpp"
#include "reion/io/hdf5/products.hpp"
#include "reion/io/hdf5/read_field.hpp"
#include "reion/io/npy.hpp"

namespace reion::cli {
namespace {

/// Panels, with the slices that they show.
struct Drawing {
  std::deque<Field<float>> slices;
  std::vector<picture::Panel> panels;

  template <Real T>
  void add(const Field<T>& field, int axis, const std::string& title, const std::string& units) {
    panels.push_back(
        picture::panel_of(slices.emplace_back(picture::first_plane(field, axis)), title, units));
  }
};

template <Real T>
void draw(const Coeval<T>& coeval, const std::string& path) {
  Drawing drawing;
  drawing.add(coeval.brightness_mk, 2, fmt::format("Brightness at z = {:g}", coeval.redshift),
              "mK");
  drawing.add(coeval.neutral_fraction, 2, "Neutral fraction", "");
  drawing.add(coeval.density, 2, "Overdensity", "");
  for (picture::Panel& panel : drawing.panels) picture::add_distance_ticks(panel, coeval.box, 1);
  picture::write_png(path, drawing.panels);
}

template <Real T>
void draw(const Lightcone<T>& lightcone, const std::string& path) {
  Drawing drawing;
  drawing.add(lightcone.brightness_mk, 0, "Brightness", "mK");
  if (lightcone.neutral_fraction)
    drawing.add(*lightcone.neutral_fraction, 0, "Neutral fraction", "");
  if (lightcone.density) drawing.add(*lightcone.density, 0, "Overdensity", "");
  for (picture::Panel& panel : drawing.panels)
    picture::add_redshift_ticks(panel, lightcone.geometry.slice_redshift);
  picture::write_png(path, drawing.panels);
}

template <Real T>
void draw(const io::Brightness<T>& field, const std::string& path) {
  const bool is_box = field.redshifts.size() == 1;
  Drawing drawing;
  drawing.add(field.brightness_mk, is_box ? 2 : 0, "Brightness", "mK");
  if (is_box) {
    picture::add_distance_ticks(drawing.panels[0], field.box, 1);
  } else {
    picture::add_redshift_ticks(drawing.panels[0], field.redshifts);
  }
  picture::write_png(path, drawing.panels);
}

template <Real T>
void describe(const io::Brightness<T>& field, Report& report) {
  report.json["redshift_range"] = {field.redshifts.front(), field.redshifts.back()};
}

template <Real T>
void describe(const Coeval<T>& coeval, Report& report) {
  report.json.update({{"redshift", coeval.redshift}, {"mean_x_hi", coeval.mean_x_hi}});
  report.text += fmt::format("box of {} cells at z = {:g}\nmean_x_hi {:.4f}\n",
                             to_string(coeval.box.cells), coeval.redshift, coeval.mean_x_hi);
  if (!coeval.photons) return;
  for (const auto& [name, value] : coeval.photons->named()) {
    report.json[name] = value;
    report.text += fmt::format("{} {:.7g}\n", name, value);
  }
}

template <Real T>
void describe(const Lightcone<T>& lightcone, Report& report) {
  const History& history = lightcone.history;
  report.text += fmt::format(
      "lightcone of {} cells from z = {:.2f} to {:.2f}\n", to_string(lightcone.box.cells),
      lightcone.geometry.slice_redshift.front(), lightcone.geometry.slice_redshift.back());
  for (const auto& [name, value] : history.milestones().named()) {
    report.json[name] = value ? Json(*value) : Json();
    report.text +=
        fmt::format("{:8} {}\n", name, value ? fmt::format("{:.3f}", *value) : "not reached");
  }
  report.json["history"] = {{"redshift", history.redshift}, {"mean_x_hi", history.mean_x_hi}};
}

template <Real T>
View<const T> main_array(const Coeval<T>& coeval, MainArray main) {
  return main == MainArray::brightness ? coeval.brightness_mk : coeval.neutral_fraction;
}

template <class Product>
auto main_array(const Product& product, MainArray /*main*/) {
  return View<const ValueOf<decltype(product.brightness_mk)>>(product.brightness_mk);
}

}  // namespace

Outputs::Outputs(const ModelArguments& arguments, MainArray main,
                 const std::vector<std::string>& input_fields, std::vector<std::string> input_files)
    : output_(arguments.output),
      picture_(arguments.picture),
      main_(main),
      hdf5_(!output_.empty() && io::field_format(output_) == io::FieldFormat::hdf5) {
  require(picture_.empty() || extension_of(picture_) == ".png", "the picture ", picture_,
          " must end in .png");
  for (const std::string& path : {output_, picture_}) {
    if (!path.empty()) require_writable(path);
  }
  for (const std::string& field : input_fields) {
    if (!field.empty()) input_files.push_back(io::locate_field(field).path.string());
  }
  for (const std::string& file : input_files) {
    std::error_code absent;
    require(!std::filesystem::equivalent(file, output_, absent), "the output ", output_,
            " would replace the input ", file);
  }
}

template <class Product>
void Outputs::write(const Product& product, const Json& configuration, Report& report) const {
  describe(product, report);
  report.json.update({{"shape", product.box.cells},
                      {"length_mpc", product.box.length_mpc},
                      {"files", Json::array()}});
  if (hdf5_) {
    io::Hdf5Writer file(output_);
    io::add_products(file, product);
    file.add_attribute("main_dataset", main_ == MainArray::brightness
                                           ? io::brightness_dataset
                                           : io::neutral_fraction_dataset);
    file.add_attribute("configuration", to_text(configuration));
    if (report.json.contains("note"))
      file.add_attribute("note", report.json["note"].get<std::string>());
    file.commit();
  } else if (!output_.empty()) {
    io::write_npy(output_, main_array(product, main_));
  }
  if (!picture_.empty()) draw(product, picture_);
  for (const std::string& path : {output_, picture_}) {
    if (path.empty()) continue;
    report.json["files"].push_back(path);
    report.text += fmt::format("{}wrote {}\n", report.table.empty() ? "" : "# ", path);
  }
}

template void Outputs::write(const io::Brightness<float>&, const Json&, Report&) const;
template void Outputs::write(const io::Brightness<double>&, const Json&, Report&) const;
template void Outputs::write(const Coeval<float>&, const Json&, Report&) const;
template void Outputs::write(const Coeval<double>&, const Json&, Report&) const;
template void Outputs::write(const Lightcone<float>&, const Json&, Report&) const;
template void Outputs::write(const Lightcone<double>&, const Json&, Report&) const;

}  // namespace reion::cli
