#include "reion/core/input_file.hpp"

#include <cerrno>
#include <locale>
#include <sstream>
#include <system_error>
#include <utility>

#include "reion/core/error.hpp"

namespace reion {

std::ifstream open_input(const std::filesystem::path& path) {
  std::error_code cause;
  require(!std::filesystem::is_directory(path, cause), "cannot read ", path.string(),
          ": it is a folder");
  std::ifstream stream(path, std::ios::binary);
  cause.assign(errno, std::generic_category());
  require(stream.is_open(), "cannot read ", path.string(), ": ", cause.message());
  return stream;
}

std::string read_file(const std::filesystem::path& path) {
  std::ostringstream bytes;
  bytes << open_input(path).rdbuf();
  return std::move(bytes).str();
}

std::string lower_case(std::string text) {
  for (char& letter : text) letter = std::tolower(letter, std::locale::classic());
  return text;
}

std::string extension_of(const std::filesystem::path& path) {
  return lower_case(path.extension().string());
}

}  // namespace reion
