#include <cstring>
#include <map>
#include <optional>

#include "nn/image/convolution.hpp"
#include "nn/kernels.hpp"
#include "nn/primitive.hpp"

namespace reion::nn {
namespace {

using Layout = dnnl::memory::desc;
using Tag = dnnl::memory::format_tag;

enum class Pass : std::uint8_t { forward, input_gradient, weight_gradient };

/// Gathers a few whole samples, and hands them to oneDNN. The input has its exact channels, since
/// there may be as few as one, and the output its padded ones.
class Direct final : public Convolution {
 public:
  Direct(const Conv2d& layer, const ImageShape& input, const ImageShape& output,
         Precision precision, int threads)
      : layer_(layer),
        input_(input),
        output_(output),
        precision_(precision),
        group_(std::clamp<Index>(1024 / output.pixels(), 1, 64)),
        threads_(threads),
        plain_(weights_layout(Precision::fp32, Tag::oihw).get_size() / sizeof(float)) {}

  void load_weights(ConstView weights) override { load(Pass::forward, weights); }
  void load_backward_weights(ConstView weights) override { load(Pass::input_gradient, weights); }

  void forward(const Chunk& chunk, const RowReader& input, const RowWriter& output) override {
    for_groups(chunk, [&](const Chunk& group, Thread& own) {
      convolve(group, gather(group, input, input_, input_.channels, own.x));
      for_staged_rows(group, output_, [&](Index sample, Index y, Index row) {
        output(chunk, sample, y, &own.y[row * output_.row_size()]);
      });
    });
  }

  void input_gradient(const Chunk& chunk, const RowReader& output_gradient,
                      const RowWriter& result) override {
    for_groups(chunk, [&](const Chunk& group, Thread& own) {
      own.x.resize(group_ * input_.pixels() * input_.channels + input_.lanes());
      primitive(Pass::input_gradient, group)
          .run({own.x.data(), weights(Pass::input_gradient).values.data(),
                gather(group, output_gradient, output_, output_.lanes(), own.y)});
      for_staged_rows(group, input_, [&](Index sample, Index y, Index row) {
        own.row.assign(input_.row_size(), 0);
        for (Index x = 0; x < input_.width; ++x) {
          std::copy_n(&own.x[(row * input_.width + x) * input_.channels], input_.channels,
                      &own.row[x * input_.lanes()]);
        }
        result(chunk, sample, y, own.row.data());
      });
    });
  }

  [[nodiscard]] Index share_size() override {
    return std::ssize(weights(Pass::weight_gradient).values);
  }

  void weight_gradient(const Chunk& chunk, const RowReader& input, const RowReader& output_gradient,
                       bool recomputed, float* share) override {
    for_groups(chunk, [&](const Chunk& group, Thread& own) {
      const bool first = group.first == chunk.first;
      if (!first) own.share.resize(share_size());
      const void* x = gather(group, input, input_, input_.channels, own.x);
      if (recomputed) convolve(group, x);
      primitive(Pass::weight_gradient, group)
          .run({x, first ? share : own.share.data(),
                gather(group, output_gradient, output_, output_.lanes(), own.y)});
      if (!first) kernels::add(own.share.data(), share, share_size());
    });
  }

  void finish_gradient(const float* sum_of_shares, MutableView gradient) override {
    weights(Pass::weight_gradient).reorder.run({sum_of_shares, plain_.data()});
    std::copy_n(plain_.begin(), gradient.size(), gradient.begin());
  }

 private:
  struct Thread {
    Buffer<float> row;
    Buffer<float> x;
    Buffer<float> y;
    Buffer<float> share;
    /// By pass and number of samples.
    std::map<std::pair<Pass, Index>, Primitive> primitives;
  };

  /// In the layout that oneDNN likes best for one pass, with the copy between that and PyTorch's.
  struct Weights {
    Layout layout;
    Primitive reorder;
    Buffer<float> values;
  };

  template <class Visit>
  void for_groups(const Chunk& chunk, const Visit& visit) {
    for (Index done = 0; done < chunk.count; done += group_) {
      visit({chunk.number, chunk.first + done, std::min(group_, chunk.count - done), chunk.thread},
            threads_[chunk.thread]);
    }
  }

  /// Calls `visit(sample, y, the row's number in the group)`.
  template <class Visit>
  static void for_staged_rows(const Chunk& group, const ImageShape& shape, const Visit& visit) {
    for_rows(group, shape, [&](Index sample, Index y) {
      visit(sample, y, (sample - group.first) * shape.height + y);
    });
  }

  /// Leaves the output where `gather` stages its gradient.
  void convolve(const Chunk& group, const void* x) {
    Buffer<float>& y = threads_[group.thread].y;
    y.resize((group_ * output_.pixels() + 1) * output_.lanes());
    primitive(Pass::forward, group).run({x, weights(Pass::forward).values.data(), y.data()});
  }

  /// Reads the group into `staged`, in this precision and with `channels` for each pixel.
  const void* gather(const Chunk& group, const RowReader& read, const ImageShape& shape,
                     Index channels, Buffer<float>& staged) {
    Buffer<float>& wide = threads_[group.thread].row;
    const Index size = shape.width * channels;
    staged.resize(group_ * shape.height * size + shape.lanes());
    wide.resize(shape.row_size());
    for_staged_rows(group, shape, [&](Index sample, Index y, Index row) {
      float* target = &staged[row * size];
      if (channels == shape.lanes()) return read(group, sample, y, target);
      read(group, sample, y, wide.data());
      // Whole vectors are copied, and each pixel overwrites the padding of the one before.
      for (Index x = 0; x < shape.width; ++x) {
        for (Index lane = 0; lane < channels; lane += ImageShape::alignment) {
          std::memcpy(target + x * channels + lane, &wide[x * shape.lanes() + lane],
                      ImageShape::alignment * sizeof(float));
        }
      }
    });
    if (precision_ == Precision::bf16) {
      kernels::to_bf16(staged.data(), reinterpret_cast<std::uint16_t*>(staged.data()),
                       group.count * shape.height * size);
    }
    return staged.data();
  }

  [[nodiscard]] Layout weights_layout(Precision precision, Tag tag) const {
    return {{output_.lanes(), input_.channels, layer_.kernel_size.height, layer_.kernel_size.width},
            type_of(precision),
            tag};
  }

  [[nodiscard]] Primitive describe(Pass pass, Index samples, const Layout& w) const {
    const auto image = [&](const ImageShape& shape, Index channels, bool result) {
      return Layout({samples, channels, shape.height, shape.width},
                    type_of(result ? Precision::fp32 : precision_), Tag::nhwc);
    };
    const Layout x = image(input_, input_.channels, pass == Pass::input_gradient);
    const Layout y = image(output_, output_.lanes(), pass == Pass::forward);
    const dnnl::memory::dims stride{layer_.stride.height, layer_.stride.width};
    const dnnl::memory::dims gaps{layer_.dilation.height - 1, layer_.dilation.width - 1};
    const dnnl::memory::dims padding{layer_.padding.height, layer_.padding.width};
    constexpr auto direct = dnnl::algorithm::convolution_direct;
    const auto description = [&](const dnnl::engine& engine,
                                 const dnnl::primitive_attr& attributes) -> dnnl::primitive_desc {
      dnnl::convolution_forward::primitive_desc ahead(
          engine, dnnl::prop_kind::forward_training, direct, image(input_, input_.channels, false),
          pass == Pass::forward ? w : weights_layout(precision_, Tag::any), y, stride, gaps,
          padding, padding, attributes);
      if (pass == Pass::forward) return ahead;
      if (pass == Pass::input_gradient) {
        return dnnl::convolution_backward_data::primitive_desc(
            engine, direct, x, w, y, stride, gaps, padding, padding, ahead, attributes);
      }
      return dnnl::convolution_backward_weights::primitive_desc(
          engine, direct, x, w, y, stride, gaps, padding, padding, ahead, attributes);
    };
    return {description,
            {pass == Pass::input_gradient ? DNNL_ARG_DIFF_SRC : DNNL_ARG_SRC, role_of_weights(pass),
             pass == Pass::forward ? DNNL_ARG_DST : DNNL_ARG_DIFF_DST}};
  }

  [[nodiscard]] static int role_of_weights(Pass pass) {
    return pass == Pass::weight_gradient ? DNNL_ARG_DIFF_WEIGHTS : DNNL_ARG_WEIGHTS;
  }

  /// The first call for a pass comes before its chunks run.
  Weights& weights(Pass pass) {
    std::optional<Weights>& made = weights_[static_cast<std::size_t>(pass)];
    if (made) return *made;
    const bool gradient = pass == Pass::weight_gradient;
    const Layout best =
        describe(pass, group_, weights_layout(gradient ? Precision::fp32 : precision_, Tag::any))
            .layout(role_of_weights(pass));
    const Layout plain = weights_layout(Precision::fp32, Tag::oihw);
    return made.emplace(
        Weights{best, gradient ? Primitive::reorder(best, plain) : Primitive::reorder(plain, best),
                Buffer<float>(round_up(static_cast<Index>(best.get_size()), 64) / sizeof(float))});
  }

  Primitive& primitive(Pass pass, const Chunk& group) {
    auto& made = threads_[group.thread].primitives;
    const auto found = made.find({pass, group.count});
    if (found != made.end()) return found->second;
    return made
        .emplace(std::pair(pass, group.count), describe(pass, group.count, weights(pass).layout))
        .first->second;
  }

  void load(Pass pass, ConstView values) {
    std::fill(std::ranges::copy(values, plain_.begin()).out, plain_.end(), 0);
    weights(pass).reorder.run({plain_.data(), weights(pass).values.data()});
  }

  Conv2d layer_;
  ImageShape input_;
  ImageShape output_;
  Precision precision_;
  /// Small images go several at a time.
  Index group_;
  std::vector<Thread> threads_;
  /// PyTorch's layout, with zeros for the padding channels of the output.
  Buffer<float> plain_;
  std::array<std::optional<Weights>, 3> weights_;
};

}  // namespace

std::unique_ptr<Convolution> direct_convolution(const Conv2d& layer, const ImageShape& input,
                                                const ImageShape& output, Precision precision,
                                                int threads) {
  return std::make_unique<Direct>(layer, input, output, precision, threads);
}

}  // namespace reion::nn
