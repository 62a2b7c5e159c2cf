#include "reion/core/section.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "reion/core/error.hpp"

namespace reion {
namespace {

std::string normalised(std::string text) {
  for (char& letter : text) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
    if (letter == '-' || letter == ' ') letter = '_';
  }
  return text;
}

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t replaced = diagonal + (letter == to[i - 1] ? 0 : 1);
      diagonal = std::exchange(row[i], std::min({replaced, row[i] + 1, row[i - 1] + 1}));
    }
  }
  return row.back();
}

/// Ends a message about `word`. A name that merely adds to it, as a unit does, counts as near.
std::string suggestion(const std::string& word, const std::vector<std::string>& names) {
  if (names.empty()) return "";
  const std::string typed = normalised(word);
  const auto nearest = std::ranges::min_element(names, {}, [&](const std::string& name) {
    return std::min(2 * edit_distance(typed, name), name.starts_with(typed) ? 3 : name.max_size());
  });
  std::string text = join("; did you mean \"", *nearest, "\"? The choices are");
  for (const std::string& name : names) text += (&name == names.data() ? " " : ", ") + name;
  return text;
}

/// A value, short enough for a message.
std::string shown(const Json& json) {
  std::string text = json.dump(-1, ' ', true, Json::error_handler_t::replace);
  if (text.size() > 60) text.erase(57).append("...");
  return text;
}

template <class Value>
void convert(const Json& json, const std::string& name, Value& value) {
  const auto expect = [&](bool fits, const char* kind) {
    if (!fits) fail(name, " is ", shown(json), ", but must be ", kind);
  };
  if constexpr (std::same_as<Value, bool>) {
    expect(json.is_boolean(), "true or false");
  } else if constexpr (std::same_as<Value, std::string>) {
    expect(json.is_string(), "text");
  } else if constexpr (std::floating_point<Value>) {
    expect(json.is_number(), "a number");
  } else {
    // 256.0 and 1e3 are whole numbers too, as far as a double holds them exactly.
    const double number = json.is_number() ? json.get<double>() : 0.5;
    expect(number >= 0 &&
               (json.is_number_integer() || (number == std::floor(number) && number <= 0x1p53)),
           "a whole number, not negative");
    expect(std::in_range<Value>(json.get<std::uint64_t>()), "smaller");
  }
  json.get_to(value);
}

template <class Value>
void convert(const Json& json, const std::string& name, std::array<Value, 3>& values) {
  require(!json.is_array() || json.size() == 3, name, " has ", json.size(),
          " entries, but must be one number or three");
  for (std::size_t axis = 0; axis < 3; ++axis)
    convert(json.is_array() ? json[axis] : json, name, values[axis]);
}

template <class Value>
void convert(const Json& json, const std::string& name, std::vector<Value>& values) {
  if (!json.is_array()) fail(name, " is ", shown(json), ", but must be a list, in brackets");
  values.resize(json.size());
  for (std::size_t i = 0; i < values.size(); ++i)
    convert(json[i], join(name, '[', i, ']'), values[i]);
}

}  // namespace

Section::Section(const Json& given, Json& resolved, std::string path)
    : given_(&given), resolved_(&resolved), path_(std::move(path)) {
  if (!given.is_object() && !given.is_null()) {
    fail(path_.empty() ? "the configuration" : path_.substr(0, path_.size() - 1), " is ",
         shown(given), ", but must be an object, in braces");
  }
  resolved = Json::object();
}

const Json* Section::find(const std::string& key) {
  if (std::ranges::find(known_, key) == known_.end()) known_.push_back(key);
  const auto entry = given_->find(key);
  return entry == given_->end() || entry->is_null() ? nullptr : &*entry;
}

Section Section::open(const std::string& key) {
  static const Json absent;
  const Json* given = find(key);
  return {given != nullptr ? *given : absent, (*resolved_)[key], path_ + key + '.'};
}

template <class Value>
void Section::read_value(const std::string& key, Value& value) {
  if (const Json* given = find(key)) convert(*given, path_ + key, value);
  (*resolved_)[key] = value;
}

void Section::read(const std::string& key, double& value) { read_value(key, value); }
void Section::read(const std::string& key, int& value) { read_value(key, value); }
void Section::read(const std::string& key, Index& value) { read_value(key, value); }
void Section::read(const std::string& key, std::uint64_t& value) { read_value(key, value); }
void Section::read(const std::string& key, bool& value) { read_value(key, value); }
void Section::read(const std::string& key, std::string& value) { read_value(key, value); }
void Section::read(const std::string& key, Shape& value) { read_value(key, value); }
void Section::read(const std::string& key, std::array<double, 3>& value) { read_value(key, value); }
void Section::read(const std::string& key, std::vector<double>& value) { read_value(key, value); }
void Section::read(const std::string& key, std::vector<Index>& value) { read_value(key, value); }

std::size_t Section::choose(const std::string& key, const std::vector<std::string>& names,
                            std::size_t fallback) {
  require(!names.empty(), "nothing is registered for ", path_, key);
  std::string name = names.at(fallback);
  read(key, name);
  const auto chosen = std::ranges::find(names, normalised(name), normalised);
  if (chosen == names.end()) fail(path_, key, " is ", shown(name), suggestion(name, names));
  (*resolved_)[key] = *chosen;
  return chosen - names.begin();
}

void Section::read(const std::string& key, std::vector<std::string>& values) {
  if (const Json* given = find(key)) {
    values.clear();
    for (const Json& entry : given->is_array() ? *given : Json::array({*given}))
      convert(entry, path_ + key, values.emplace_back());
  }
  (*resolved_)[key] = values;
}

std::vector<std::size_t> Section::choose_several(const std::string& key,
                                                 const std::vector<std::string>& names) {
  std::vector<std::string> given;
  read(key, given);
  std::vector<std::size_t> chosen;
  for (const std::string& name : given) {
    const Json one{{key, name}};
    Json resolved;
    chosen.push_back(Section(one, resolved, path_).choose(key, names));
  }
  return chosen;
}

std::vector<std::string> Section::keys() const {
  std::vector<std::string> names;
  for (const auto& entry : given_->items()) names.push_back(entry.key());
  return names;
}

const Json& Section::take(const std::string& key) {
  const Json* given = find(key);
  return (*resolved_)[key] = given != nullptr ? *given : Json();
}

void Section::refuse_unknown_keys() const {
  for (const auto& entry : given_->items()) {
    if (std::ranges::find(known_, entry.key()) == known_.end()) {
      fail("unknown key ", shown(path_ + entry.key()), suggestion(entry.key(), known_));
    }
  }
}

}  // namespace reion
