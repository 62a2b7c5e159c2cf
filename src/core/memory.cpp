#include "reion/core/memory.hpp"

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iomanip>
#include <new>
#include <string>

#include "reion/core/error.hpp"

namespace reion {
namespace {

/// The lowest `memory.max` of this process's control group (version 2) and its ancestors.
double control_group_limit(double limit) {
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    if (!line.starts_with("0::/")) continue;
    for (std::filesystem::path group = line.substr(4);; group = group.parent_path()) {
      std::ifstream file("/sys/fs/cgroup" / group / "memory.max");
      if (double bytes = 0; file >> bytes) limit = std::min(limit, bytes);
      if (group.empty()) break;
    }
  }
  return limit;
}

}  // namespace

void* allocate(std::size_t bytes) {
  constexpr std::size_t cache_line = 64;
  constexpr std::size_t huge_page = std::size_t{2} << 20U;
  const std::size_t alignment = bytes >= huge_page / 2 ? huge_page : cache_line;
  const std::size_t size = (std::max<std::size_t>(bytes, 1) + alignment - 1) & ~(alignment - 1);
  void* memory = size < bytes ? nullptr : std::aligned_alloc(alignment, size);
  if (memory == nullptr) throw std::bad_alloc();
#ifdef MADV_HUGEPAGE
  // Only a hint. It makes first touches several times cheaper, and strided passes faster.
  if (alignment == huge_page) madvise(memory, size, MADV_HUGEPAGE);
#endif
  return memory;
}

void deallocate(void* memory) noexcept { std::free(memory); }

double memory_limit_bytes() {
  double limit =
      static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGE_SIZE));
  if (rlimit space{}; getrlimit(RLIMIT_AS, &space) == 0 && space.rlim_cur != RLIM_INFINITY) {
    limit = std::min(limit, static_cast<double>(space.rlim_cur));
  }
  return control_group_limit(limit);
}

void require_memory(std::string_view work, double bytes) {
  // Small jobs skip the look-up, which reads several files.
  if (bytes < 64e6) return;
  const double limit = memory_limit_bytes();
  require(bytes <= limit, std::setprecision(3), work, " needs about ", bytes / 1e9,
          " GB of memory, but this process can have at most ", limit / 1e9, " GB");
}

}  // namespace reion
