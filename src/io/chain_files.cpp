#include "reion/io/chain_files.hpp"

#include <array>
#include <charconv>

#include "reion/core/atomic_file.hpp"
#include "reion/core/error.hpp"
#include "reion/core/input_file.hpp"
#include "reion/core/json.hpp"

namespace reion::io {
namespace {

constexpr std::string_view signature = "# reion chain ";
constexpr int format_version = 1;

std::filesystem::path with_suffix(std::filesystem::path root, std::string_view suffix) {
  require(root.has_filename(), "the chain's root is ", root,
          ", but must end in a name for its files");
  return root += suffix;
}

/// With the fewest digits that give the same bits back.
void append_cell(std::string& text, double value) {
  std::array<char, 32> digits{};
  text += ' ';
  text.append(digits.data(),
              std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr);
}

std::string header_of(const Chain& chain) {
  const auto list = [](std::span<const double> x) { return std::vector(x.begin(), x.end()); };
  const Json header{{"version", format_version},
                    {"names", chain.names()},
                    {"steps", chain.steps()},
                    {"accepted", chain.accepted()},
                    {"failed", chain.failed()},
                    {"start", list(chain.positions(0))},
                    {"start_log_posterior", list(chain.log_posteriors(0))}};
  return join(signature, header.dump(-1, ' ', true, Json::error_handler_t::replace), '\n');
}

/// Whether `line` is as many numbers as `cells` holds, and nothing else.
bool parse_row(std::string_view line, std::span<double> cells) {
  const char* next = line.data();
  const char* const end = next + line.size();
  for (double& cell : cells) {
    while (next != end && *next == ' ') ++next;
    const auto [stop, error] = std::from_chars(next, end, cell);
    if (error != std::errc{}) return false;
    next = stop;
  }
  return next == end || (*next == '\r' && next + 1 == end);
}

Chain parse_chain(std::istream& file) {
  std::string line;
  require(std::getline(file, line) && line.starts_with(signature), "it does not begin with \"",
          signature, "\", so it is no chain of reion's");
  const Json header = parse_json(line.substr(signature.size()), "its first line", 256);
  require(header.at("version") == format_version, "it has version ", header.at("version"),
          ", but only ", format_version, " can be read");
  auto positions = header.at("start").get<std::vector<double>>();
  auto values = header.at("start_log_posterior").get<std::vector<double>>();
  Chain chain(header.at("names").get<std::vector<std::string>>(), positions, values);
  const auto steps = header.at("steps").get<Index>();
  const ProposalCounts counts{.accepted = header.at("accepted").get<Index>(),
                              .failed = header.at("failed").get<Index>()};

  std::vector<double> cells(2 + chain.dimensions());
  Index number = 1;
  for (Index step = 0; step < steps; ++step) {
    for (Index walker = 0; walker < chain.walkers(); ++walker) {
      // A last line with no end may have lost digits.
      require(std::getline(file, line) && !file.eof(), "it is cut short, in step ", step + 1,
              " of ", steps);
      ++number;
      require(parse_row(line, cells) && cells[0] == 1, "line ", number,
              " must be a weight of 1 and ", cells.size() - 1, " more numbers");
      values[walker] = -cells[1];
      std::copy(cells.begin() + 2, cells.end(), positions.begin() + walker * chain.dimensions());
    }
    chain.append(positions, values, step == 0 ? counts : ProposalCounts{});
  }
  require(!(file >> line), "it goes on after its ", steps, " steps");
  const Index proposals = number - 1;
  require(steps >= 0 && counts.accepted >= 0 && counts.failed >= 0 &&
              counts.accepted <= proposals - counts.failed,
          counts.accepted, " accepted and ", counts.failed, " failed proposals do not fit its ",
          steps, " steps");
  return chain;
}

}  // namespace

void write_chain(const std::filesystem::path& root, const Chain& chain) {
  AtomicFile names(with_suffix(root, ".paramnames"));
  for (const std::string& name : chain.names()) names.write(name + '\n');

  AtomicFile table(with_suffix(root, ".txt"));
  std::string text = header_of(chain);
  for (Index step = 1; step <= chain.steps(); ++step) {
    for (Index walker = 0; walker < chain.walkers(); ++walker) {
      text += '1';
      append_cell(text, -chain.log_posteriors(step)[walker]);
      for (const double x :
           chain.positions(step).subspan(walker * chain.dimensions(), chain.dimensions()))
        append_cell(text, x);
      text += '\n';
    }
    if (text.size() < 1'000'000) continue;
    table.write(text);
    text.clear();
  }
  table.write(text);
  table.commit();
  names.commit();
}

Chain read_chain(const std::filesystem::path& root) {
  const std::filesystem::path path = with_suffix(root, ".txt");
  std::ifstream file = open_input(path);
  try {
    return parse_chain(file);
  } catch (const std::invalid_argument& error) {
    fail(path.string(), ": ", error.what());
  } catch (const Json::exception& error) {
    fail(path.string(), ": its first line is damaged: ", error.what());
  }
}

}  // namespace reion::io
