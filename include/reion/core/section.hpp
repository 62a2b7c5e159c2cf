#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <utility>
#include <vector>

#include "reion/core/json.hpp"
#include "reion/core/types.hpp"

namespace reion {

/// One object of a configuration, being read. A key that is absent or null leaves its value at the
/// default. Every value, given or not, is copied to the resolved configuration.
class Section {
 public:
  /// `path` is the dotted prefix of this section's keys, for messages.
  Section(const Json& given, Json& resolved, std::string path = "");

  void read(const std::string& key, double& value);
  void read(const std::string& key, int& value);
  void read(const std::string& key, Index& value);
  void read(const std::string& key, std::uint64_t& value);
  void read(const std::string& key, bool& value);
  void read(const std::string& key, std::string& value);
  /// One number for all axes, or three.
  void read(const std::string& key, Shape& value);
  void read(const std::string& key, std::array<double, 3>& value);
  /// A list of any length, in brackets.
  void read(const std::string& key, std::vector<double>& value);
  void read(const std::string& key, std::vector<Index>& value);

  /// The index of the given name, in any letter case, among `names`, or else `fallback`.
  [[nodiscard]] std::size_t choose(const std::string& key, const std::vector<std::string>& names,
                                   std::size_t fallback = 0);

  /// The first is the default.
  template <class Value>
  [[nodiscard]] Value choose(const std::string& key,
                             std::initializer_list<std::pair<const char*, Value>> choices) {
    std::vector<std::string> names;
    for (const auto& choice : choices) names.emplace_back(choice.first);
    return choices.begin()[choose(key, names)].second;
  }

  /// Has `read` read the section under `key`, and refuses any key of it that was not asked for.
  template <std::invocable<Section&> Read>
  void within(const std::string& key, const Read& read) {
    Section section = open(key);
    read(section);
    section.refuse_unknown_keys();
  }

  /// One text, or a list of them.
  void read(const std::string& key, std::vector<std::string>& values);
  /// The indices among `names` of a list of them, which is empty by default.
  [[nodiscard]] std::vector<std::size_t> choose_several(const std::string& key,
                                                        const std::vector<std::string>& names);

  /// What has been read so far.
  [[nodiscard]] const Json& resolved() const { return *resolved_; }

  /// For a section whose keys the user names.
  [[nodiscard]] std::vector<std::string> keys() const;

  /// The value as it was given, or null.
  [[nodiscard]] const Json& take(const std::string& key);

  /// Whether the key is given. Asking makes it a known key.
  [[nodiscard]] bool has(const std::string& key) { return find(key) != nullptr; }

  /// Names the first key that nothing asked for, and the known key that is most like it.
  void refuse_unknown_keys() const;

 private:
  [[nodiscard]] const Json* find(const std::string& key);
  [[nodiscard]] Section open(const std::string& key);
  template <class Value>
  void read_value(const std::string& key, Value& value);

  const Json* given_;
  Json* resolved_;
  std::string path_;
  std::vector<std::string> known_;
};

}  // namespace reion
