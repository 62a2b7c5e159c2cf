#include "pipeline/spectrum.hpp"

#include "reion/io/text_table.hpp"
#include "reion/pipeline/registry.hpp"

namespace reion {
namespace {

double value_or(Section& section, const std::string& key, double value) {
  section.read(key, value);
  return value;
}

SourceSpectrum read_power_law(Section& section) {
  const double index = value_or(section, "index", 1.5);
  const double min_ev = value_or(section, "min_ev", 13.6);
  return SourceSpectrum::power_law(index, min_ev, value_or(section, "max_ev", 1e4));
}

SourceSpectrum read_blackbody(Section& section) {
  SourceSpectrum stars = SourceSpectrum::blackbody(value_or(section, "temperature_k", 5e4));
  if (section.has("x_rays")) {
    section.within("x_rays", [&](Section& inner) {
      const double share = value_or(inner, "share", 0.05);
      stars = stars.mixed_with(read_power_law(inner), share);
    });
  }
  return stars;
}

SourceSpectrum read_table(Section& section) {
  std::string file;
  section.read("file", file);
  section.refuse_unknown_keys();
  require(!file.empty(), R"(a spectrum of kind "table" needs a "file")");
  const auto [energy_ev, photons] = io::read_curve(file, "the energy in eV and photons per eV");
  return SourceSpectrum::table(energy_ev, photons);
}

}  // namespace

SourceSpectrum read_spectrum(Section& parent, const std::string& key) {
  Kinds<SourceSpectrum> kinds;
  kinds.add("blackbody", read_blackbody);
  kinds.add("power_law", read_power_law);
  kinds.add("monochromatic", [](Section& section) {
    return SourceSpectrum::monochromatic(value_or(section, "energy_ev", 13.6));
  });
  kinds.add("table", read_table);
  return kinds.read(parent, key, "blackbody");
}

}  // namespace reion
