#pragma once

/// The safetensors format: a JSON header that names and places tensors, and then their bytes.

#include <filesystem>
#include <map>
#include <string>

#include "reion/nn/tensor.hpp"

namespace reion::nn {

struct TensorFile {
  std::map<std::string, Tensor> tensors;
  std::map<std::string, std::string> metadata;

  friend bool operator==(const TensorFile&, const TensorFile&) = default;
};

/// Converts F64, F32, F16, BF16, integer and BOOL tensors to single precision. A scalar has rank 0.
/// The header may take up to 1 MB, and its tensors must tile the rest of the file exactly. That is
/// checked before any is allocated. Every refusal names the file.
[[nodiscard]] TensorFile read_safetensors(const std::filesystem::path& path);

/// Writes F32 tensors, whole or not at all. Refuses a header that could not be read back.
void write_safetensors(const std::filesystem::path& path, const TensorFile& file);

}  // namespace reion::nn
