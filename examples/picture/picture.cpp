#include "picture/picture.hpp"

#include <algorithm>
#include <cmath>

#include "picture/canvas.hpp"

namespace reion::picture {
namespace {

constexpr Colour background{22, 24, 33};
constexpr Colour rule{92, 97, 116};
constexpr TextStyle title_style{.size = 2.5, .colour = {240, 241, 246}};
constexpr TextStyle label_style{.size = 2, .colour = {176, 181, 198}};

// In pixels.
constexpr Index margin = 28;
constexpr Index title_height = 36;
constexpr Index line_height = 26;
constexpr Index gap = 16;
constexpr Index tick_length = 6;
constexpr Index bar_width = 16;
constexpr Index bar_least_height = 64;
constexpr Index legend_width = 112;
constexpr Index wanted_width = 1400;
constexpr Index wanted_height = 640;

/// The slice, as cells (0, row, column).
View<const float> flattened(const Panel& panel) {
  const Shape& shape = panel.slice.shape();
  require(panel.slice.size() > 0 && std::ranges::count(shape, 1) > 0, "the panel '", panel.title,
          "' has ", to_string(shape), " cells, but a slice has one cell along some axis");
  if (shape[0] == 1) return panel.slice;
  return panel.slice.permuted(shape[1] == 1 ? std::array{1, 0, 2} : std::array{2, 0, 1});
}

void draw_frame(Canvas& canvas, const Rectangle& area) {
  canvas.fill({area.left - 1, area.top - 1, area.width + 2, area.height + 2}, rule);
}

/// Where `value` lies on the colour bar, from 0 to 1.
double level_of(double value, const Panel& panel) {
  return (value - panel.low) / (panel.high > panel.low ? panel.high - panel.low : 1);
}

void draw_cells(Canvas& canvas, const Panel& panel, const Rectangle& area, Index zoom) {
  draw_frame(canvas, area);
  const View<const float> cells = flattened(panel);
  for (Index row = 0; row < cells.shape()[1]; ++row) {
    for (Index column = 0; column < cells.shape()[2]; ++column) {
      canvas.fill({area.left + column * zoom, area.bottom() - (row + 1) * zoom, zoom, zoom},
                  colour_map(level_of(cells(0, row, column), panel)));
    }
  }
}

/// The first of 1, 2 or 5 times a power of ten to reach `least`.
double round_step(double least) {
  const double power = std::pow(10, std::floor(std::log10(least)));
  for (const double factor : {1, 2, 5}) {
    if (factor * power >= least) return factor * power;
  }
  return 10 * power;
}

void draw_colour_bar(Canvas& canvas, const Panel& panel, const Rectangle& bar) {
  draw_frame(canvas, bar);
  const auto span = static_cast<double>(bar.height - 1);
  for (Index y = 0; y < bar.height; ++y) {
    canvas.fill({bar.left, bar.bottom() - 1 - y, bar.width, 1},
                colour_map(static_cast<double>(y) / span));
  }
  const auto mark = [&](double value) {
    const Index y = bar.bottom() - 1 - std::lround(level_of(value, panel) * span);
    canvas.fill({bar.right(), y, tick_length, 1}, rule);
    canvas.write(join(value), bar.right() + 2 * tick_length, y, label_style);
  };
  if (panel.high == panel.low) return mark(panel.low);
  const double step = round_step((panel.high - panel.low) / std::clamp(span / 40, 3.0, 6.0));
  const double first = std::ceil(panel.low / step);
  for (int i = 0; i <= 6 && first + i <= panel.high / step + 1e-6; ++i) mark((first + i) * step);
}

void draw_ticks(Canvas& canvas, const Panel& panel, const Rectangle& area, Index zoom) {
  std::vector<Tick> ticks = panel.ticks;
  const auto cells = static_cast<double>(flattened(panel).shape()[2]);
  std::erase_if(ticks, [&](const Tick& tick) { return !(tick.cell >= 0 && tick.cell <= cells); });
  std::ranges::sort(ticks, {}, &Tick::cell);
  const Index middle = area.bottom() + tick_length + line_height / 2;
  Index free_from = 0;
  for (const Tick& tick : ticks) {
    const Index x = area.left + std::lround(tick.cell * static_cast<double>(zoom));
    canvas.fill({x - 1, area.bottom(), 2, tick_length}, rule);
    const Index width = text_width(tick.label, label_style);
    if (x - width / 2 < free_from) continue;
    canvas.write(tick.label, x - width / 2, middle, label_style);
    free_from = x + width / 2 + gap;
  }
  canvas.write(panel.tick_title,
               area.left + (area.width - text_width(panel.tick_title, label_style)) / 2,
               middle + line_height, label_style);
}

/// The largest enlargement at which every slice fits the wanted size.
Index zoom_for(const std::vector<Panel>& panels) {
  Index zoom = wanted_height;
  for (const Panel& panel : panels) {
    const Shape shape = flattened(panel).shape();
    zoom = std::min({zoom, wanted_height / shape[1], wanted_width / shape[2]});
  }
  return std::max<Index>(zoom, 1);
}

}  // namespace

void write_png(const std::filesystem::path& path, const std::vector<Panel>& panels) {
  require(!panels.empty(), "a picture needs at least one panel");
  const Index zoom = zoom_for(panels);
  const auto bar_height = [](const Rectangle& area) {
    return std::max(area.height, bar_least_height);
  };

  std::vector<Rectangle> areas;
  Index width = 0;
  Index units_width = 0;
  Index bottom = margin - gap;
  for (const Panel& panel : panels) {
    require(panel.low <= panel.high && std::isfinite(panel.high - panel.low), "the panel '",
            panel.title, "' has the range ", panel.low, " to ", panel.high,
            ", but needs a finite one that does not fall");
    const Shape shape = flattened(panel).shape();
    const Rectangle area{margin, bottom + title_height + gap / 2, shape[2] * zoom, shape[1] * zoom};
    areas.push_back(area);
    width = std::max({width, area.width, text_width(panel.title, title_style)});
    units_width = std::max(units_width, text_width(panel.units, label_style));
    const int lines = panel.tick_title.empty() ? static_cast<int>(!panel.ticks.empty()) : 2;
    bottom = area.top + bar_height(area) + tick_length + lines * line_height;
  }

  const Index bar_left = margin + width + gap;
  Canvas canvas(bar_left + std::max(legend_width, units_width + margin), bottom + gap, background);
  for (std::size_t i = 0; i < panels.size(); ++i) {
    const Rectangle& area = areas[i];
    const Index heading = area.top - title_height / 2;
    canvas.write(panels[i].title, area.left, heading, title_style);
    canvas.write(panels[i].units, bar_left, heading, label_style);
    draw_cells(canvas, panels[i], area, zoom);
    draw_ticks(canvas, panels[i], area, zoom);
    draw_colour_bar(canvas, panels[i], {bar_left, area.top, bar_width, bar_height(area)});
  }
  canvas.save_png(path);
}

}  // namespace reion::picture
