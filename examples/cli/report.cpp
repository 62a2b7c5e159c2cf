#include "cli/report.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace reion::cli {
namespace {

using Columns = std::vector<std::pair<std::string, std::vector<double>>>;

template <class Name, class Number>
std::string lay_out(const Columns& columns, const Name& name, const Number& number) {
  std::string text;
  for (std::size_t i = 0; i < columns.size(); ++i) text += name(i, columns[i].first);
  for (std::size_t row = 0; !columns.empty() && row < columns[0].second.size(); ++row) {
    text += '\n';
    for (std::size_t i = 0; i < columns.size(); ++i) text += number(i, columns[i].second.at(row));
  }
  return columns.empty() ? text : text + '\n';
}

}  // namespace

void Table::append(const std::string& name, const Json& values) {
  auto column = std::ranges::find(columns_, name, &Columns::value_type::first);
  if (column == columns_.end()) column = columns_.insert(column, {name, {}});
  for (const Json& value : values) column->second.push_back(value.get<double>());
}

std::string Table::as_text() const {
  const auto width = [&](std::size_t i) {
    return std::max<std::size_t>(columns_[i].first.size(), 11) + 1;
  };
  return lay_out(
      columns_,
      [&](std::size_t i, const std::string& name) {
        return fmt::format("{}{:>{}}", i == 0 ? '#' : ' ', name, width(i));
      },
      [&](std::size_t i, double value) {
        return fmt::format(" {:>{}.{}g}", value, width(i), value == std::floor(value) ? 11 : 6);
      });
}

std::string Table::as_csv() const {
  const auto cell = [](std::size_t i, const auto& value) {
    return fmt::format("{}{}", i == 0 ? "" : ",", value);
  };
  return lay_out(columns_, cell, cell);
}

}  // namespace reion::cli
