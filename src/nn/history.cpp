#include "nn/history.hpp"

#include <array>
#include <charconv>
#include <sstream>

namespace reion::nn {
namespace {

std::string shortest(double value) {
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), value).ptr};
}

std::optional<double> next_number(std::istream& text, char end) {
  std::string cell;
  std::getline(text, cell, end);
  double value = 0;
  if (std::from_chars(cell.data(), cell.data() + cell.size(), value).ec != std::errc()) return {};
  return std::isfinite(value) ? std::optional(value) : std::nullopt;
}

}  // namespace

std::string history_csv(const std::vector<Epoch>& history) {
  std::string text = "epoch,training_loss,validation_loss,rate_factor\n";
  for (const Epoch& epoch : history) {
    text += std::to_string(epoch.number) + ',' + shortest(epoch.training_loss) + ',' +
            (epoch.validation_loss ? shortest(*epoch.validation_loss) : "") + ',' +
            shortest(epoch.rate_factor) + '\n';
  }
  return text;
}

std::optional<std::vector<Epoch>> parse_history(const std::string& csv) {
  std::istringstream text(csv);
  std::string header;
  std::getline(text, header);
  std::vector<Epoch> history;
  while (next_number(text, ',')) {
    history.push_back({.number = std::ssize(history) + 1,
                       .training_loss = next_number(text, ',').value_or(0),
                       .validation_loss = next_number(text, ','),
                       .rate_factor = next_number(text, '\n').value_or(0)});
  }
  if (history_csv(history) != csv) return {};
  return history;
}

}  // namespace reion::nn
