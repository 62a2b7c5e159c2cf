#include "datasets/store.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <utility>

#include "datasets/folder.hpp"
#include "datasets/sample_file.hpp"
#include "reion/core/atomic_file.hpp"
#include "reion/datasets/data_set.hpp"

namespace reion {
namespace {

namespace fs = std::filesystem;

double seconds_since(std::chrono::steady_clock::time_point start) {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// Names the first key that differs. A set may grow, by its count or by rows of an import.
void require_same(const Json& stored, const Json& given, const fs::path& path) {
  for (const auto& [key, before, now] : differences(stored, given)) {
    const bool row = key.starts_with("imported.") && std::ranges::count(key, '.') == 1;
    require(key == "count" || row, path.string(), " holds a data set in which ", key, " is ",
            before, ", but here it is ", now, ": use another folder");
  }
}

/// Those that killed writers left behind.
void remove_temporaries(const fs::path& path, std::chrono::minutes age) {
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(path, ignored)) {
    if (AtomicFile::is_temporary(entry) &&
        entry.last_write_time(ignored) + age <= fs::file_time_type::clock::now())
      fs::remove(entry, ignored);
  }
}

}  // namespace

Store::Store(fs::path folder, Json configuration)
    : folder_(std::move(folder)), configuration_(std::move(configuration)) {
  const auto is_foreign = [](const fs::directory_entry& entry) {
    return entry.path().filename() == folder::joined || entry.path().filename() == folder::parts;
  };
  std::error_code error;
  fs::create_directories(folder_, error);
  require(!error, "cannot make the folder ", folder_.string(), ": ", error.message());
  const folder::Lock lock(folder_);
  const Index count = configuration_["count"];
  present_.resize(count);
  if (fs::exists(folder_ / folder::description)) {
    const DataSet stored(folder_, lock);
    require_same(stored.configuration(), configuration_, folder_);
    for (const SampleHeader& header : stored.headers()) {
      if (header.index >= 0 && header.index < count) present_[header.index] = true;
    }
    was_joined_ =
        stored.count() >= count && stored.files() == std::vector{folder_ / folder::joined};
    remove_temporaries(folder_, std::chrono::minutes(0));
    remove_temporaries(folder_ / folder::parts, std::chrono::minutes(10));
    if (stored.configuration()["count"] >= count) return;
  } else {
    require(std::none_of(fs::directory_iterator(folder_), {}, is_foreign), folder_.string(),
            " holds samples but no ", folder::description, ": use another folder");
  }
  write_json(folder_ / folder::description, {{"format", "reion data set"},
                                             {"format_version", folder::format_version},
                                             {"configuration", configuration_}});
}

std::vector<Index> Store::missing(const Shard& shard) const {
  std::vector<Index> indices;
  for (Index index = shard.index; index < std::ssize(present_); index += shard.count) {
    if (!present_[index]) indices.push_back(index);
  }
  return indices;
}

void Store::add(Sample sample, double seconds) {
  const std::scoped_lock lock(mutex_);
  waiting_.push_back(std::move(sample));
  if (seconds_since(last_write_) + seconds > 0.7) write_part();
}

void Store::flush() {
  const std::scoped_lock lock(mutex_);
  write_part();
}

void Store::write_part() {
  const std::vector<Sample> samples = std::exchange(waiting_, {});
  last_write_ = Clock::now();
  if (samples.empty()) return;
  std::error_code reported_by_the_write;
  fs::create_directory(folder_ / folder::parts, reported_by_the_write);
  // The configuration is in the folder's description.
  write_sample_file(
      folder_ / folder::parts / join(samples.front().index, '+', samples.size(), ".h5"), "",
      std::ssize(samples), [&](Index row) -> const Sample& { return samples[row]; });
}

GenerationSummary Store::finish() {
  const folder::Lock lock(folder_);
  const DataSet set(folder_, lock);
  const Index count = std::ssize(present_);
  GenerationSummary summary{
      .count = set.count(),
      .rejected = set.rejected(),
      .failed = set.failed(),
      .complete = set.count() >= count && set.headers()[count - 1].index == count - 1};
  const fs::path joined = folder_ / folder::joined;
  summary.was_joined = was_joined_;
  if (!summary.complete || set.files() == std::vector{joined}) return summary;
  Sample held;
  write_sample_file(joined, to_text(set.configuration()), set.count(),
                    [&](Index row) -> const Sample& { return held = set.sample(row); });
  std::error_code ignored;
  for (const fs::path& file : set.files()) {
    if (file != joined) fs::remove(file, ignored);
  }
  fs::remove(folder_ / folder::parts, ignored);
  summary.joined = true;
  return summary;
}

GenerationSummary fill(Store& store, const std::vector<Index>& indices,
                       std::span<const SampleMaker> workers, DataSetEstimate estimate, Index count,
                       const GenerationOptions& options) {
  const auto start = std::chrono::steady_clock::now();
  const Index total = std::ssize(indices);
  std::atomic<Index> next = 1;
  std::atomic<Index> done = 0;
  const auto work = [&](const SampleMaker& make, bool reports) {
    try {
      for (Index n = reports ? 0 : next++; n < total; n = next++) {
        const auto began = std::chrono::steady_clock::now();
        Sample sample = make(indices[n]);
        const double seconds = seconds_since(began);
        for (const auto& entry : sample.arrays) {
          if (n == 0)
            estimate.disk_bytes +=
                static_cast<double>(count * entry.second.values.size() * sizeof(float));
        }
        store.add(std::move(sample), seconds);
        ++done;
        if (n == 0 && options.on_estimate) {
          estimate.samples = total;
          estimate.workers = static_cast<int>(workers.size());
          estimate.seconds = seconds * std::ceil(static_cast<double>(total) / estimate.workers);
          options.on_estimate(estimate);
        }
        if (reports && options.progress && done < total) options.progress(done, total);
      }
    } catch (...) {
      next = total;
      store.flush();
      throw;
    }
  };
  {
    // A future waits for its thread as it dies, also when another has thrown.
    std::vector<std::future<void>> others;
    for (const SampleMaker& make : workers.subspan(1))
      others.push_back(std::async(std::launch::async, work, std::cref(make), false));
    work(workers.front(), true);
    for (std::future<void>& other : others) other.get();
  }
  store.flush();
  if (options.progress && total > 0) options.progress(total, total);
  GenerationSummary summary = store.finish();
  summary.made = total;
  summary.seconds = seconds_since(start);
  return summary;
}

}  // namespace reion
