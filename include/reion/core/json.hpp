#pragma once

#include <filesystem>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace reion {

using Json = nlohmann::json;

/// Parses JSON that may hold // and /* */ comments. A key that appears twice in one object is
/// refused, as is nesting deeper than 64 levels. `name` stands for the text in messages.
[[nodiscard]] Json parse_json(std::string_view text, std::string_view name, std::size_t max_mb = 1);

[[nodiscard]] Json read_json(const std::filesystem::path& path, std::size_t max_mb = 1);

/// Indented, with any bytes that are not UTF-8 replaced.
[[nodiscard]] std::string to_text(const Json& json);
/// Atomically.
void write_json(const std::filesystem::path& path, const Json& json);

/// A dotted key whose values differ, with each as short text, or "absent".
struct JsonDifference {
  std::string key;
  std::string first;
  std::string second;
};
[[nodiscard]] std::vector<JsonDifference> differences(const Json& first, const Json& second);

/// Applies "dotted.key=value". A value that is not JSON is taken as text.
void set_value(Json& json, std::string_view assignment);

}  // namespace reion
