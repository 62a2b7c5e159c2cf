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

double bytes_of(const Sample& sample) {
  std::size_t values = 0;
  for (const auto& entry : sample.arrays) values += entry.second.values.size();
  return static_cast<double>(values * sizeof(float));
}

/// Names a key that differs. A set may grow, by its count or by rows of an import.
void require_same(const Json& stored, const Json& given, const fs::path& path) {
  std::vector<JsonDifference> changes = differences(stored, given);
  std::erase_if(changes, [](const JsonDifference& change) {
    const std::string& key = change.key;
    return key == "count" || (key.starts_with("imported.") && std::ranges::count(key, '.') == 1);
  });
  if (changes.empty()) return;
  // Causes come first: a kind changes the keys beside it, and a prior the median under its key.
  const auto& [key, before, now] = *std::ranges::max_element(changes, {}, [](const auto& change) {
    return std::pair(change.key.ends_with(".kind"), change.key.starts_with("priors."));
  });
  fail(path.string(), " holds a data set in which ", key, " is ", before, ", but here it is ", now,
       ": use another folder");
}

/// Whether samples 0 to `count` - 1 are all there.
bool holds_first(const DataSet& set, Index count) {
  return set.count() >= count && set.headers()[count - 1].index == count - 1;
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

Store::Store(fs::path folder, const Json& configuration)
    // As it will be read back, without any bytes that are not UTF-8.
    : folder_(std::move(folder)), configuration_(Json::parse(to_text(configuration))) {
  std::error_code error;
  made_folder_ = fs::create_directories(folder_, error);
  require(!error, "cannot make the folder ", folder_.string(), ": ", error.message());
  present_.resize(configuration_["count"].get<std::size_t>());
  describe();
  const DataSet stored(folder_);
  for (const SampleHeader& header : stored.headers()) {
    if (header.index >= 0 && header.index < std::ssize(present_)) present_[header.index] = true;
  }
  was_joined_ = holds_first(stored, std::ssize(present_)) &&
                stored.files() == std::vector{folder_ / folder::joined};
}

void Store::describe() {
  const folder::Lock lock(folder_, folder::Lock::For::writing);
  is_new_ = !fs::exists(folder_ / folder::description);
  if (is_new_) {
    require(!has_samples(), folder_.string(), " holds samples but no ", folder::description,
            ": use another folder");
  } else {
    const Json stored = folder::read_configuration(folder_);
    require_same(stored, configuration_, folder_);
    remove_temporaries(folder_, std::chrono::minutes(0));
    remove_temporaries(folder_ / folder::parts, std::chrono::minutes(10));
    if (stored["count"] >= configuration_["count"]) return;
  }
  write_json(folder_ / folder::description, {{"format", "reion data set"},
                                             {"format_version", folder::format_version},
                                             {"configuration", configuration_}});
}

bool Store::has_samples() const {
  return fs::exists(folder_ / folder::joined) || fs::exists(folder_ / folder::parts);
}

void Store::remove_if_unused() {
  if (!is_new_ || has_samples()) return;
  std::error_code ignored;
  for (const char* file : {folder::description, folder::lock}) fs::remove(folder_ / file, ignored);
  if (made_folder_) fs::remove(folder_, ignored);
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
  waiting_bytes_ += bytes_of(sample);
  waiting_.push_back(std::move(sample));
  if (seconds_since(last_write_) + seconds > 0.7 || waiting_bytes_ > 4e6) write_part();
}

void Store::flush() {
  const std::scoped_lock lock(mutex_);
  write_part();
}

void Store::write_part() {
  const std::vector<Sample> samples = std::exchange(waiting_, {});
  waiting_bytes_ = 0;
  last_write_ = Clock::now();
  if (samples.empty()) return;
  std::error_code reported_by_the_write;
  fs::create_directory(folder_ / folder::parts, reported_by_the_write);
  // Processes whose shards overlap must not replace each other's parts with different ones.
  std::string indices;
  for (const Sample& sample : samples) indices += std::to_string(sample.index) + ',';
  const std::string name =
      join(samples.front().index, '-', std::hex, std::hash<std::string>{}(indices), ".h5");
  write_sample_file(folder_ / folder::parts / name, configuration_["seed"], "", std::ssize(samples),
                    [&](Index row) -> const Sample& { return samples[row]; });
}

GenerationSummary Store::finish() {
  const DataSet set(folder_);
  GenerationSummary summary{.count = set.count(),
                            .rejected = set.rejected(),
                            .failed = set.failed(),
                            .complete = holds_first(set, std::ssize(present_)),
                            .was_joined = was_joined_};
  summary.joined = summary.complete && fs::exists(folder_ / folder::parts) && join_parts();
  return summary;
}

bool Store::join_parts() {
  const folder::Lock lock(folder_, folder::Lock::For::writing);
  const DataSet set(folder_, lock);
  const fs::path joined = folder_ / folder::joined;
  // A lowered count may leave samples beyond a gap, which stay in their parts.
  Index rows = 0;
  while (holds_first(set, rows + 1)) ++rows;
  const bool needed = rows > 0 && set.files() != std::vector{joined};
  if (needed) {
    Sample held;
    write_sample_file(joined, configuration_["seed"], to_text(set.configuration()), rows,
                      [&](Index row) -> const Sample& { return held = set.sample(row); });
  }
  std::error_code ignored;
  for (const fs::path& file : set.files()) {
    if (file != joined && rows == set.count()) fs::remove(file, ignored);
  }
  if (rows >= set.configuration()["count"])
    remove_temporaries(folder_ / folder::parts, std::chrono::minutes(0));
  fs::remove(folder_ / folder::parts, ignored);
  return needed;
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
        if (n == 0) estimate.disk_bytes = static_cast<double>(count) * bytes_of(sample);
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
  try {
    // A future waits for its thread as it dies, also when another has thrown.
    std::vector<std::future<void>> others;
    for (const SampleMaker& make : workers.subspan(1))
      others.push_back(std::async(std::launch::async, work, std::cref(make), false));
    work(workers.front(), true);
    for (std::future<void>& other : others) other.get();
  } catch (...) {
    // So that the corrected configuration is not refused. Other shards may need the folder.
    if (options.shard.count == 1) store.remove_if_unused();
    throw;
  }
  store.flush();
  if (options.progress && total > 0) options.progress(total, total);
  GenerationSummary summary = store.finish();
  summary.made = total;
  summary.seconds = seconds_since(start);
  return summary;
}

}  // namespace reion
