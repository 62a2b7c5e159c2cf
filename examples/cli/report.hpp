#pragma once

#include <string>
#include <utility>
#include <vector>

#include "reion/core/json.hpp"

namespace reion::cli {

/// Named columns of numbers, all of one length.
class Table {
 public:
  /// Adds to the end of a column, which is made if it is new.
  void append(const std::string& name, const Json& values);

  [[nodiscard]] bool empty() const { return columns_.empty(); }
  /// Aligned, with the names in a comment, so that `numpy.loadtxt` reads it.
  [[nodiscard]] std::string as_text() const;
  [[nodiscard]] std::string as_csv() const;

 private:
  std::vector<std::pair<std::string, std::vector<double>>> columns_;
};

/// What a subcommand prints.
struct Report {
  /// Null prints nothing at all.
  Json json = Json::object();
  /// Goes above the table.
  std::string text;
  Table table;

  void add_note(const std::string& note) {
    json["note"] = note;
    text += "note: " + note + '\n';
  }

  /// Adds `values` to both the JSON and the table.
  void add_column(const std::string& name, const Json& values) {
    json[name] = values;
    table.append(name, values);
  }
};

}  // namespace reion::cli
