#include "io/files.hpp"
#include "reion/core/input_file.hpp"
#include "reion/inference/sampler.hpp"
#include "reion/io/chain_files.hpp"
#include "reion/io/text_table.hpp"
#include "support/fields.hpp"

using namespace reion;
using namespace reion::test;

namespace {

const std::vector<Prior> priors{Prior::uniform(-5, 5), Prior::log_uniform(1e-30, 1e-29)};
const BatchLogPosterior posterior =
    with_priors(priors, [](std::span<const double> p) { return p[0] > 1 ? NAN : -p[0] * p[0]; });

Chain chain_of(Index steps) {
  Chain chain = start_chain({"x", "tiny"}, draw_start(priors, 8, posterior), posterior);
  advance(chain, posterior, {.steps = steps});
  return chain;
}

}  // namespace

TEST_CASE("A saved chain goes on as if it had not been") {
  const TemporaryFolder folder;
  io::write_chain(folder / "z9.1", chain_of(GENERATE(0, 25)));
  Chain loaded = io::read_chain(folder / "z9.1");
  advance(loaded, posterior, {.steps = 40 - loaded.steps()});
  CHECK(loaded.failed() > 0);
  CHECK(loaded == chain_of(40));
}

TEST_CASE("A chain's files have GetDist's layout, and outlive a failed write") {
  const TemporaryFolder folder;
  const Chain chain = chain_of(5);
  io::write_chain(folder / "a", chain);
  CHECK(read_file(folder / "a.paramnames") == "x\ntiny\n");
  const auto columns = io::read_text_table(folder / "a.txt").columns;
  REQUIRE(columns.size() == 4);
  CHECK(columns[0] == std::vector(40, 1.0));
  CHECK(columns[1].back() == -chain.log_posteriors(5).back());
  CHECK(columns[3] == chain.samples(1, 0));

  with_full_disk(4000, [&] { CHECK_THROWS(io::write_chain(folder / "a", chain_of(50))); });
  CHECK(io::read_chain(folder / "a") == chain);
  CHECK(folder.entries() == 2);
}

TEST_CASE("A damaged chain is refused, with its file") {
  const TemporaryFolder folder;
  io::write_chain(folder / "a", chain_of(2));
  const std::string text = read_file(folder / "a.txt");
  const auto refused = [&](const std::string& bytes, const char* words) {
    folder.write("b.txt", bytes);
    CHECK_THROWS_WITH(io::read_chain(folder / "b"),
                      ContainsSubstring("b.txt") && ContainsSubstring(words));
  };
  const auto changed = [&](std::string_view from, std::string_view to) {
    return std::string(text).replace(text.find(from), from.size(), to);
  };
  for (std::size_t size = 0; size < text.size(); size += 13) refused(text.substr(0, size), "");
  refused(text.substr(0, text.size() - 2), "cut short");
  refused(text + "1 2 3 4\n", "goes on after");
  refused("1 2 3 4\n", "no chain of reion's");
  refused(changed("\"version\":1", "\"version\":2"), "version 2");
  refused(changed("\"names\"", "\"nomes\""), "damaged");
  refused(changed("\"accepted\":", "\"accepted\":99"), "do not fit");
  refused(changed("\n1 ", "\n1 x"), "line 2");
  CHECK_THROWS_WITH(io::read_chain(folder / "absent"), ContainsSubstring("absent.txt"));
}
