#include <fmt/format.h>

#include "cli/inputs.hpp"
#include "reion/datasets/data_set.hpp"

namespace reion::cli {

Report run_info(const std::string& path, Workspace& workspace) {
  Report report;
  const auto add = [&](const std::string& key, const Json& value) {
    report.json[key] = value;
    report.text +=
        fmt::format("{:15} {}\n", key, value.dump(-1, ' ', false, Json::error_handler_t::replace));
  };
  if (is_data_set(path)) {
    const Json set = describe_data_set(path);
    for (const auto& [key, value] : set.items()) add(key, value);
    return report;
  }
  const io::Description about = io::describe(path);
  add("format", about.format);
  if (about.format_version) add("format_version", *about.format_version);
  if (!about.fields.empty()) add("fields", about.fields);
  if (!about.field.empty()) add("field", about.field);
  if (about.quantity != io::Quantity::unknown) add("quantity", io::name_of(about.quantity));
  if (about.length_mpc) add("length_mpc", *about.length_mpc);
  if (about.redshift) add("redshift", *about.redshift);
  if (!about.slice_redshifts.empty())
    add("redshift_range", {about.slice_redshifts.front(), about.slice_redshifts.back()});
  if (!about.array.type.empty()) {
    add("shape", about.array.shape);
    add("type", about.array.type);
  }
  if (about.array.shape.size() == 2 || about.array.shape.size() == 3) {
    const FieldSummary cells =
        about.array.is_double()
            ? summarise<double>(path, io::read_field<double>(path, io::Maps::accepted), workspace)
            : summarise<float>(path, io::read_field<float>(path, io::Maps::accepted), workspace);
    add("min", cells.min);
    add("mean", cells.mean);
    add("max", cells.max);
  }
  for (const auto& [key, attribute] : about.attributes) {
    if (report.json.contains(key)) continue;
    const Json value = std::visit([](const auto& held) { return Json(held); }, attribute);
    add(key, key == "configuration" && value.is_string()
                 ? parse_json(value.get<std::string>(), path + "'s configuration")
                 : value);
  }
  return report;
}

}  // namespace reion::cli
