#include "reion/core/json.hpp"

#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include "reion/core/atomic_file.hpp"
#include "reion/core/error.hpp"
#include "reion/core/input_file.hpp"

namespace reion {
namespace {

constexpr int max_depth = 64;

}  // namespace

Json parse_json(std::string_view text, std::string_view name, std::size_t max_mb) {
  require(text.size() <= max_mb << 20U, name, " is larger than the ", max_mb, " MB that it may be");
  std::vector<std::set<std::string>> keys;
  const auto check = [&](int depth, Json::parse_event_t event, const Json& item) {
    require(depth <= max_depth, name, " is nested more than ", max_depth, " levels deep");
    if (event == Json::parse_event_t::object_start) keys.emplace_back();
    if (event == Json::parse_event_t::object_end) keys.pop_back();
    if (event == Json::parse_event_t::key) {
      require(keys.back().insert(item.get<std::string>()).second, name, " gives the key ", item,
              " twice");
    }
    return true;
  };
  try {
    return Json::parse(text, check, /*allow_exceptions=*/true, /*ignore_comments=*/true);
  } catch (const Json::exception& error) {
    const std::string_view cause = error.what();
    fail(name, " is not valid JSON in UTF-8:", cause.substr(cause.find(']') + 1));
  }
}

Json read_json(const std::filesystem::path& path, std::size_t max_mb) {
  return parse_json(read_file(path), path.string(), max_mb);
}

std::string to_text(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace);
}

void write_json(const std::filesystem::path& path, const Json& json) {
  AtomicFile file(path);
  file.write(to_text(json) + '\n');
  file.commit();
}

std::vector<JsonDifference> differences(const Json& first, const Json& second) {
  std::vector<JsonDifference> found;
  for (const Json& change : Json::diff(first, second)) {
    std::string key = change["path"];
    // An element that is added to a list has no index.
    const Json::json_pointer pointer(key.ends_with("/-") ? key.erase(key.size() - 2) : key);
    const auto shown = [&](const Json& json) {
      return json.contains(pointer)
                 ? json[pointer].dump(-1, ' ', true, Json::error_handler_t::replace).substr(0, 80)
                 : "absent";
    };
    std::ranges::replace(key, '/', '.');
    found.push_back({key.erase(0, 1), shown(first), shown(second)});
  }
  return found;
}

void set_value(Json& json, std::string_view assignment) {
  const std::size_t equals = assignment.find('=');
  require(equals != std::string_view::npos && equals > 0, "\"", assignment,
          "\" is not of the form dotted.key=value");
  const std::string key(assignment.substr(0, equals));
  const std::string value(assignment.substr(equals + 1));
  require(std::ranges::count(key, '.') < max_depth, "a key has more than ", max_depth, " parts");
  Json* target = &json;
  std::istringstream parts(key);
  for (std::string part; std::getline(parts, part, '.');) {
    require(target->is_object() || target->is_null(), "cannot set ", key, ": what lies above ",
            part, " is not a section");
    target = &(*target)[part];
  }
  *target = Json::accept(value) ? parse_json(value, key) : Json(value);
}

}  // namespace reion
