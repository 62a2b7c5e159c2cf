#include "io/band_names.hpp"

#include <algorithm>
#include <initializer_list>
#include <utility>

#include "io/text_cells.hpp"
#include "reion/core/input_file.hpp"

namespace reion::io {
namespace {

using Words = std::initializer_list<std::string_view>;
using enum BandRole;

bool is_one_of(std::string_view text, Words words) {
  return std::ranges::find(words, text) != words.end();
}

bool has_any(std::string_view text, Words words) {
  return std::ranges::any_of(words, [&](auto word) { return text.find(word) != text.npos; });
}

/// Removes the first of `words` that begins `text`.
bool take_front(std::string& text, Words words) {
  const auto* word = std::ranges::find_if(words, [&](auto w) { return text.starts_with(w); });
  if (word != words.end()) text.erase(0, word->size());
  return word != words.end();
}

bool take_back(std::string& text, Words words) {
  const auto* word = std::ranges::find_if(words, [&](auto w) { return text.ends_with(w); });
  if (word != words.end()) text.resize(text.size() - word->size());
  return word != words.end();
}

/// Leaves letters, digits, slashes and exponents: "$k$ [h cMpc$^{-1}$]" becomes "khmpc-1".
std::string squashed(const std::string& name) {
  std::string text = lower_case(name);
  for (const auto& [from, to] :
       std::initializer_list<std::pair<const char*, const char*>>{{"Δ", "delta"},
                                                                  {"∆", "delta"},
                                                                  {"δ", "delta"},
                                                                  {"σ", "sigma"},
                                                                  {"²", "2"},
                                                                  {"³", "3"},
                                                                  {"¹", "1"},
                                                                  {"⁻", "-"},
                                                                  {"–", "-"},
                                                                  {"µ", "u"},
                                                                  {"μ", "u"},
                                                                  {"±", "err"},
                                                                  {"+/-", "err"},
                                                                  {"%", "percent"},
                                                                  {"(k)", ""},
                                                                  {"\\mathrm", ""},
                                                                  {"\\text", ""},
                                                                  {"\\rm", ""},
                                                                  {"cmpc", "mpc"}}) {
    replace_all(text, from, to);
  }
  std::string kept;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char letter = text[i];
    if ((letter >= 'a' && letter <= 'z') || (letter >= '0' && letter <= '9') || letter == '/' ||
        (letter == '-' && text[i + 1] == '1')) {
      kept += letter;
    }
  }
  return kept;
}

/// `column` with the unit that follows its name, or nothing if that is no unit at all.
std::optional<BandName> with_k_unit(BandRole column, std::string unit, const std::string& name) {
  if (unit.empty()) return BandName{column};
  // CAMB's "k/h", and "k_Mpc" as the partner of "k_hMpc".
  if (unit == "/h") return BandName{column, WavenumberUnit::h_per_mpc};
  if (unit == "/mpc" || (unit == "mpc" && lower_case(name).ends_with("_mpc")))
    return BandName{column, WavenumberUnit::per_mpc};
  if (!unit.starts_with("inv")) take_front(unit, {"/", "in"});
  if (is_one_of(unit, {"1/mpc", "mpc-1", "permpc", "1permpc", "invmpc", "inversempc", "mpcinv"}))
    return BandName{column, WavenumberUnit::per_mpc};
  if (is_one_of(unit, {"h/mpc", "hmpc-1", "hpermpc", "hmpc", "mpc-1h", "h1/mpc", "hinvmpc",
                       "hmpcinv", "hovermpc"}))
    return BandName{column, WavenumberUnit::h_per_mpc};
  if (!has_any(unit, {"pc"})) return {};
  while (take_front(unit, {"mpc", "kpc", "gpc", "pc", "per", "inv", "h", "/", "-1", "1/"})) {
  }
  return unit.empty() ? std::optional(BandName{column, {}, true}) : std::nullopt;
}

std::optional<BandName> as_wavenumber(const std::string& text, const std::string& name) {
  const Words stems{"wavenumbers", "wavenumber", "kbin", "k"};
  const Words low{"lower", "low", "lo", "min", "left", "start"};
  const Words high{"upper", "high", "hi", "max", "right", "end"};
  const Words centre{"centre", "center", "cen", "mid", "mean", "eff", "avg"};
  if (std::string unit = text; take_front(unit, stems)) {
    if (const auto plain = with_k_unit(k, unit, name)) return plain;
  }
  for (const auto& [column, words] : {std::pair{k_low, low}, {k_high, high}, {k_centre, centre}}) {
    std::string unit = text;
    const bool leads = take_front(unit, words);
    if (!take_front(unit, stems)) continue;
    if (!leads && !take_front(unit, words) && !take_back(unit, words)) continue;
    take_front(unit, {"edge"});
    if (const auto found = with_k_unit(column, unit, name)) return found;
  }
  return {};
}

bool is_unit(const std::string& word) {
  const std::string text = squashed(word);
  const BandName of_k = with_k_unit(k, text, word).value_or(BandName{});
  return of_k.unit || of_k.wrong_unit || has_any(text, {"mpc3", "mpc/h3"}) ||
         is_one_of(text, {"mk2", "uk2", "k2", "mk", "percent"});
}

/// Splits at spaces, but not inside brackets or quotes, around a slash, or in "h Mpc^-1".
std::vector<std::string> split_groups(const std::string& line) {
  std::vector<std::string> groups;
  std::ptrdiff_t depth = 0;
  for (const std::string& word : split_cells(line, " \t")) {
    if (!groups.empty() &&
        (depth > 0 || groups.back().ends_with('/') || word.starts_with('/') ||
         (squashed(word).starts_with("mpc") && squashed(groups.back()) == "h"))) {
      groups.back() += ' ' + word;
    } else {
      groups.push_back(word);
    }
    for (const char letter : word) {
      if (letter == '(' || letter == '[') ++depth;
      if (letter == ')' || letter == ']') --depth;
    }
  }
  return groups;
}

}  // namespace

void replace_all(std::string& text, std::string_view from, std::string_view to) {
  std::string result;
  std::size_t start = 0;
  for (std::size_t at = 0; (at = text.find(from, start)) != text.npos; start = at + from.size())
    result.append(text, start, at - start).append(to);
  if (start > 0) text = result + text.substr(start);
}

BandName describe_name(const std::string& name) {
  std::string text = squashed(name);
  if (const auto wavenumber = as_wavenumber(text, name)) return *wavenumber;
  if (is_one_of(text,
                {"z", "redshift", "redshiftz", "zmid", "zeff", "zmean", "zcentre", "zcenter"}))
    return {redshift};
  if (text == "firstslice") return {chunk};
  if (is_one_of(text, {"modes", "nmodes"})) return {modes};

  const bool right_unit = take_back(text, {"mk2"});
  const bool wrong_unit = !right_unit && take_back(text, {"uk2", "k2", "mk", "mk2mpc3"});
  if (right_unit || wrong_unit) take_back(text, {"/", "in"});
  const Words squares{"delta212", "delta221", "deltasquared", "deltasq",
                      "delta2",   "del2",     "dsq",          "d2"};
  const bool of_delta2 = take_front(text, squares) || take_back(text, squares);
  if (of_delta2 && is_one_of(text, {"", "obs", "observed"})) return {delta2, {}, wrong_unit};
  std::string rest = text;
  const bool one_sigma = take_front(rest, {"1sigma"}) || take_back(rest, {"1sigma"});
  if ((one_sigma && rest.empty()) ||
      is_one_of(rest, {"error", "errors", "err", "errorbar", "sigma", "uncertainty", "unc", "std",
                       "stddev", "stdev", "sd", "stderr"}))
    return {of_delta2 ? delta2_error : error, {}, wrong_unit};
  if (of_delta2 || text.starts_with("klow") || text.starts_with("kmin")) return {doubtful};

  rest = text;
  take_front(rest, {"is"});
  take_back(rest, {"flag", "0/1"});
  if (is_one_of(rest, {"upperlimit", "upperlim", "uplim", "uplims", "limit", "lim", "ul", "upper"}))
    return {right_unit || wrong_unit ? doubtful : limit};

  const bool like_an_error = has_any(text, {"err", "sigma", "uncert"});
  const bool of_power = text.starts_with("power") || text.starts_with("pk") ||
                        lower_case(name).starts_with("p(k)") || lower_case(name).starts_with("p_");
  if (like_an_error) {
    if (text.starts_with('k') || text.starts_with('z') || text == "sigma8") return {};
    return {of_power ? like_error : doubtful};
  }
  if (of_power || is_one_of(text, {"p", "ps", "p21", "delta", "delta21"})) return {other_power};
  if (has_any(text, {"var", "noise", "std", "rms"})) return {like_error};
  if (has_any(text, {"limit", "flag", "detect", "bound", "upper"}) ||
      is_one_of(text, {"type", "kind"}))
    return {like_limit};
  return {};
}

bool is_prose(const std::string& word) {
  return is_one_of(lower_case(word),
                   {"in", "is", "are", "of", "and", "the", "at", "from", "for", "on", "with", "vs",
                    "versus", "against", "given", "unit", "units", "="});
}

std::vector<std::pair<std::string, BandName>> stated_units(const std::string& line) {
  std::vector<std::string> words;
  for (const std::string& word : split_words(line)) {
    if (!is_prose(word) && !is_one_of(squashed(word), {"units", "unit"})) words.push_back(word);
  }
  // "Units: h/Mpc" can only be about k.
  if (squashed(line).starts_with("unit") && !words.empty() && describe_name("k " + words[0]).unit)
    words.insert(words.begin(), "k");
  std::vector<std::pair<std::string, BandName>> stated;
  for (std::size_t first = 0; first < words.size(); ++first) {
    if (to_number(words[first])) continue;
    std::string phrase;
    std::optional<std::pair<std::string, BandName>> longest;
    for (std::size_t last = first; last < std::min(first + 4, words.size()); ++last) {
      phrase += (last > first ? " " : "") + words[last];
      const BandName name = describe_name(phrase);
      if (name.unit || name.wrong_unit) longest = {phrase, name};
    }
    if (longest) stated.push_back(*longest);
  }
  return stated;
}

std::vector<std::string> split_names(std::string header) {
  for (const char* arguments : {"(k,z)", "(k, z)"}) replace_all(header, arguments, "(k)");
  const std::string_view separators = header_separators(header);
  if (separators != " \t") return split_cells(header, separators);
  std::vector<std::string> names;
  for (const std::string& group : split_groups(header)) {
    if (names.empty() && is_one_of(lower_case(group), {"columns:", "%"})) continue;
    const bool continues =
        !names.empty() && (group.starts_with('[') || group.starts_with('(') ||
                           (is_unit(group) && !is_prose(names.back())) ||
                           (lower_case(names.back()) == "upper" && lower_case(group) == "limit") ||
                           (lower_case(names.back()) == "k" &&
                            is_one_of(lower_case(group), {"low", "high", "min", "max"})));
    if (continues) {
      names.back() += ' ' + group;
    } else {
      names.push_back(group);
    }
  }
  return names;
}

std::vector<std::string> split_units(const std::string& line) {
  const std::string_view separators = header_separators(line);
  std::vector<std::string> cells =
      separators == " \t" ? split_groups(line) : split_cells(line, separators);
  std::erase_if(cells, [](const std::string& cell) { return squashed(cell).empty(); });
  const std::size_t others =
      std::erase_if(cells, [](const std::string& cell) { return !is_unit(cell); });
  return cells.size() > others ? cells : std::vector<std::string>{};
}

}  // namespace reion::io
