#pragma once

#include <functional>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "reion/core/section.hpp"
#include "reion/ionization/any_model.hpp"
#include "reion/sources/emitters.hpp"

namespace reion {

/// An ionization model in each precision that it supports.
class Model {
 public:
  Model() = default;

  template <class M>
    requires IonizationModel<M, float> || IonizationModel<M, double>
  Model(const M& model) {
    if constexpr (IonizationModel<M, float>) std::get<0>(models_) = model;
    if constexpr (IonizationModel<M, double>) std::get<1>(models_) = model;
  }

  template <Real T>
  [[nodiscard]] const AnyModel<T>& in_precision() const {
    const auto& model = std::get<std::optional<AnyModel<T>>>(models_);
    if (!model) fail("the model does not run in precision ", sizeof(T) == 4 ? "float" : "double");
    return *model;
  }

 private:
  std::tuple<std::optional<AnyModel<float>>, std::optional<AnyModel<double>>> models_;
};

/// Things of one type that a configuration can name by their "kind".
template <class Result, class... Context>
class Kinds {
 public:
  using Reader = std::function<Result(Section&, Context...)>;

  /// `reader` reads the parameters, and returns what they describe.
  void add(std::string kind, Reader reader) {
    require(std::ranges::find(names_, kind) == names_.end(), "the kind \"", kind,
            "\" is already registered");
    names_.push_back(std::move(kind));
    readers_.push_back(std::move(reader));
  }

  /// Reads the section under `key`, which is of the `usual` kind if it names none.
  [[nodiscard]] Result read(Section& parent, const std::string& key, const std::string& usual,
                            Context... context) const {
    const auto named = std::ranges::find(names_, usual);
    const std::size_t fallback = named == names_.end() ? 0 : named - names_.begin();
    std::optional<Result> result;
    parent.within(key, [&](Section& section) {
      result.emplace(readers_[section.choose("kind", names_, fallback)](section, context...));
    });
    return std::move(result).value();
  }

 private:
  std::vector<std::string> names_;
  std::vector<Reader> readers_;
};

/// The models that a configuration can name. The caller owns it, and can add to it.
struct Registry {
  Kinds<Model, const Registry&> models;
  Kinds<Emitters> sources;

  [[nodiscard]] static Registry built_in();
};

}  // namespace reion
