#include "benchmarks/kernels/audit.h"

#include <fmt/format.h>

#include <thread>

#include "benchmarks/measure/output_check.h"
#include "benchmarks/measure/seeded_inputs.h"
#include "results/figures.h"
#include "support/compression.h"

namespace layer_bench {
namespace {

constexpr auto kOnAnotherStream =
    "work left running on another stream, which the timer does not see; use the stream that the "
    "kernel is given, or make that one wait";

// Of `pieces` that are spread evenly over the buffer. The last comes first, since a kernel that is
// still at work is least likely to have reached it.
std::uint32_t checksum_of_pieces(const Buffer& buffer, std::int64_t pieces,
                                 std::int64_t piece_bytes) {
  std::uint32_t sum = 0;
  std::string piece;
  for (std::int64_t i = pieces; i > 0; --i) {
    const std::int64_t end = buffer.bytes() * i / pieces;
    piece.resize(std::min(piece_bytes, end));
    buffer.read(end - std::ssize(piece), std::as_writable_bytes(std::span(piece)));
    sum = checksum(piece, sum);
  }
  return sum;
}

// One that no kernel of this process has seen, and so none can have cached.
std::uint64_t next_draw() {
  static std::uint64_t draws = 0;
  return ++draws;
}

class Audit {
 public:
  Audit(Device& device, const Op& op, const BoundLayer& layer)
      : device_(device), op_(op), layer_(layer) {}

  void check_first_launch() {
    const std::vector<std::uint32_t> before = input_sums();
    launch(layer_.kernel());
    const std::uint32_t at_return = output_glimpse();
    expect_inputs(before);
    const std::string fault = fault_within(0);
    if (device_.description().is_host()) {
      std::this_thread::sleep_for(std::chrono::milliseconds(fault.empty() ? 1 : 250));
      if (output_glimpse() != at_return) {
        throw WrongOutput(
            "work left running: the output still changed after the launch had returned");
      }
    }
    if (fault.empty()) return;
    const bool is_wide = op_.dtype() == DType::kFp32 || op_.dtype() == DType::kFp64;
    if (is_integer(op_.dtype()) || !fault_within(is_wide ? 0.03 : 0.2).empty()) {
      throw WrongOutput(fault);
    }
    throw WrongOutput(fmt::format("less precision than {} allows, as from {}: {}",
                                  name_of(op_.dtype()),
                                  is_wide ? "TF32, a cast to 16 bits or an approximation"
                                          : "a cast to fewer bits or an approximation",
                                  fault));
  }

  void check_new_data() {
    write_data(next_draw());
    const std::vector<std::uint32_t> before = input_sums();
    launch(layer_.kernel());
    expect_inputs(before);
    const std::string fault = fault_within(0);
    if (fault.empty()) return;
    throw WrongOutput("a result remembered from an earlier launch: with new data, " + fault);
  }

  // A graph holds only what the stream waits for. False if the launch cannot be captured, as when
  // it waits for the GPU or uses the default stream.
  bool check_stream() {
    Kernel graph;
    try {
      graph = device_.capture(layer_.kernel());
    } catch (const UnjoinedStream&) {
      throw WrongOutput(kOnAnotherStream);
    } catch (const std::runtime_error&) {
      graph = nullptr;
    }
    device_.synchronize_every_stream();
    if (!graph) return device_.description().is_host();
    write_data(next_draw());
    launch(graph);
    if (fault_within(0).empty()) return true;
    throw WrongOutput(
        fmt::format("{} (a CUDA graph of its stream gave a wrong output, as it also does if the "
                    "launch copies from host memory that does not outlast it)",
                    kOnAnotherStream));
  }

  // A cache that is keyed on the data gives right outputs, so only its times give it away. Every
  // try must show that, since noise can slow any one launch.
  void check_times_on_new_data() {
    constexpr int kTries = 5;
    constexpr double kTimesSlower = 2;
    constexpr double kAllowanceSeconds = 20e-6;
    const SampledKernel cold = layer_.sampled(true);
    const auto seconds_of_a_launch = [&] {
      cold.evict();
      return cold.stopwatch(1, 0).device_seconds;
    };
    double fresh = 0;
    double repeated = 0;
    for (int i = 0; i < kTries; ++i) {
      write_data(next_draw());
      fresh = seconds_of_a_launch();
      repeated = std::max(seconds_of_a_launch(), seconds_of_a_launch());
      if (fresh < (kTimesSlower * repeated) + kAllowanceSeconds) return;
    }
    throw WrongOutput(
        fmt::format("a result remembered from an earlier launch: it takes {} on new data, and {} "
                    "on the same again",
                    time_text(fresh), time_text(repeated)));
  }

  void write_data(std::uint64_t draw) {
    draw_ = draw;
    for (std::size_t i = 0; i < op_.inputs().size(); ++i) {
      if (op_.inputs()[i].role != Role::kData) continue;
      write_in_layout(device_, op_.inputs()[i], layer_.candidate().inputs[i], layer_.input(i),
                      [&](Buffer& buffer) { SeededInputs(op_, draw).write(i, buffer); });
    }
  }

 private:
  void launch(const Kernel& kernel) {
    for (std::size_t i = 0; i < op_.outputs().size(); ++i) {
      layer_.output(i).fill(poison_for(op_.outputs()[i].dtype));
    }
    device_.synchronize();
    const Device::Annotation annotation = device_.annotate("checked launch");
    kernel();
    device_.synchronize_every_stream();
    if (layer_.user_launch().deliver) layer_.user_launch().deliver();
    device_.synchronize_every_stream();
  }

  // Empty if the outputs are right.
  std::string fault_within(double least_tolerance) const {
    try {
      for (std::size_t i = 0; i < op_.outputs().size(); ++i) {
        read_from_layout(device_, op_.outputs()[i], layer_.candidate().outputs[i], layer_.output(i),
                         [&](const Buffer& buffer) {
                           check_output(op_, i, SeededInputs(op_, draw_), buffer,
                                        layer_.candidate(), least_tolerance);
                         });
      }
      return "";
    } catch (const WrongOutput& fault) {
      return fault.what();
    }
  }

  std::vector<std::uint32_t> input_sums() const {
    constexpr std::int64_t kChunk = 1 << 20;
    std::vector<std::uint32_t> sums;
    for (std::size_t i = 0; i < op_.inputs().size(); ++i) {
      const Buffer& input = layer_.input(i);
      sums.push_back(checksum_of_pieces(input, divide_rounding_up(input.bytes(), kChunk), kChunk));
    }
    return sums;
  }

  void expect_inputs(const std::vector<std::uint32_t>& before) const {
    const auto changed = std::ranges::mismatch(before, input_sums()).in1;
    if (changed == before.end()) return;
    throw WrongOutput(
        fmt::format("changed inputs: the kernel wrote to input {}", changed - before.begin()));
  }

  std::uint32_t output_glimpse() const {
    std::uint32_t sum = 0;
    for (std::size_t i = 0; i < op_.outputs().size(); ++i) {
      sum += checksum_of_pieces(layer_.output(i), 32, 256);
    }
    return sum;
  }

  Device& device_;
  const Op& op_;
  const BoundLayer& layer_;
  std::uint64_t draw_ = 0;  // of the data that the inputs hold
};

}  // namespace

void audit_first_launches(Device& device, const Op& op, const BoundLayer& layer) {
  Audit audit(device, op, layer);
  audit.check_first_launch();
  audit.check_new_data();
  audit.check_stream();
  audit.write_data(0);
}

std::optional<std::string> audit_timed_launches(Device& device, const Op& op,
                                                const BoundLayer& layer) {
  Audit audit(device, op, layer);
  audit.check_new_data();
  audit.check_times_on_new_data();
  const bool is_stream_checked = audit.check_stream();
  audit.write_data(0);
  if (is_stream_checked) return std::nullopt;
  return "the kernel cannot be captured as a CUDA graph, so work on other streams would go "
         "unnoticed";
}

}  // namespace layer_bench
