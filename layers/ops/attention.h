#pragma once

#include "layers/ops/attributes.h"
#include "layers/ops/op.h"

namespace layer_bench {

// Which key the first of several causal queries goes with: the first, or that which leaves the last
// key to the last query, as after a cache.
enum class CausalAlignment : std::uint8_t { kStart, kEnd };
inline EnumWords words_of(CausalAlignment /*enum*/) { return {"alignment", {"start", "end"}}; }

// softmax(scale * queries * keys' + mask) * values, for each head. Queries, keys and values are
// batch, heads, positions and depth. With fewer heads of keys and values, neighbouring heads share
// one. In a paged cache, keys and values are pages, heads, positions and depth instead.
class Attention final : public Op {
 public:
  // In the order of its inputs. It may lack any but the first two.
  enum Part : std::uint8_t {
    kQueries,
    kKeys,
    kValues,  // latent attention takes the start of each key instead
    kMask,
    kSinks,  // a further score for each head, which has no value
    kKeyCounts,
    kQueryCounts,  // all equal, but cuDNN wants them beside the others
    kPageTable     // each sequence's pages
  };

  // The keys that one query sees.
  struct Band {
    std::int64_t begin;
    std::int64_t end;
  };

  Attention(const std::vector<Operand>& data, const Attributes& given);

  std::string name() const override { return "attention"; }
  Record attributes() const override;
  Cost cost() const override;
  Expected reference(const InputValues& values, std::size_t output,
                     const Index& index) const override;
  bool has_8_bit_form() const override { return false; }

  bool has(Part part) const;
  // The part's place among the inputs.
  std::size_t place_of(Part part) const;
  const Operand& operand(Part part) const { return inputs().at(place_of(part)); }

  bool is_causal() const { return is_causal_; }
  bool aligns_at_end() const { return alignment_ == CausalAlignment::kEnd; }
  double scale() const { return scale_; }
  // Each is 0 if it has none.
  std::int64_t window() const { return window_; }
  double softcap() const { return softcap_; }
  std::int64_t page_size() const { return page_size_; }

  std::int64_t key_heads() const { return inputs()[kKeys].shape[1]; }
  // Batch, heads, queries and keys. In a paged cache, the keys fill whole pages.
  Shape scores_shape() const;
  Band band_of(std::int64_t sequence, std::int64_t query) const;

 private:
  void add_part(Part part, Operand operand);
  void add_counts(std::int64_t keys, const Attributes& given);
  void add_page_table();
  std::int64_t length_of(std::int64_t sequence) const;
  // In rows of the keys or of the values.
  std::int64_t row_of_key(const InputValues& values, std::int64_t sequence, std::int64_t head,
                          std::int64_t key) const;

  std::vector<Part> parts_;
  bool is_causal_;
  CausalAlignment alignment_;
  double scale_;
  std::int64_t window_;
  double softcap_;
  std::int64_t page_size_;
  Shape lengths_;  // of all sequences, or of each; empty if they have every key
};

}  // namespace layer_bench
