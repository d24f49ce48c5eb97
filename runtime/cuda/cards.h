#pragma once

#include <atomic>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/cuda/cuda_batch.h"
#include "runtime/open.h"

namespace yagura::runtime {

// The GPUs that a device's name stands for.
std::vector<int> cards_of(std::string_view device);
// Of any precision but kAuto.
kernels::Arithmetic arithmetic_of(Precision precision);
std::string_view name_of(kernels::Arithmetic arithmetic);

// A network on one or more GPUs, unchecked. New batches go to the cards in turn.
class Cards : public Evaluator {
 public:
  Cards(const weights::FoldedNetwork& network, kernels::Arithmetic arithmetic, const std::vector<int>& devices,
        LaunchOptions options, std::string name);

  // The same weights on one of the cards, launched in one way.
  std::unique_ptr<Cards> only(int card, Variant variant) const;
  int size() const { return static_cast<int>(networks_.size()); }
  const DeviceNetwork& operator[](int card) const { return *networks_[card]; }
  // The ways that batches may take on a card.
  std::vector<Variant> variants(int card) const { return networks_[card]->variants(options_.family); }
  // Ends the description.
  void set_remark(std::string remark) { remark_ = std::move(remark); }

  std::unique_ptr<Batch> make_batch(int capacity, int labels_each) override;
  Appetite appetite() const override;
  double peak_operations() const override;
  std::string description() const override;

 private:
  Cards(std::shared_ptr<const DeviceNetwork> network, LaunchOptions options)
      : networks_{std::move(network)}, options_(options) {}

  std::vector<std::shared_ptr<const DeviceNetwork>> networks_;
  LaunchOptions options_;
  std::string name_;
  std::string remark_;
  std::atomic<unsigned> batches_made_ = 0;
};

}  // namespace yagura::runtime
