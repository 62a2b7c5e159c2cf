#pragma once

#include <filesystem>
#include <nlohmann/json.hpp>
#include <string_view>

namespace reion {

using Json = nlohmann::json;

/// Parses JSON that may hold // and /* */ comments. A key that appears twice in one object is
/// refused, as is nesting deeper than 64 levels. `name` stands for the text in messages.
[[nodiscard]] Json parse_json(std::string_view text, std::string_view name);

[[nodiscard]] Json read_json(const std::filesystem::path& path);

/// Applies "dotted.key=value". A value that is not JSON is taken as text.
void set_value(Json& json, std::string_view assignment);

}  // namespace reion
