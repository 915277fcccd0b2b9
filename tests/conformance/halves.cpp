// A model of segments from outside the project, which declares none of the toolkit's settings.
#include <footpath/segments.hpp>

namespace {

class Halves : public fp::Segments<Halves> {
 public:
  using Segments::Segments;
  static constexpr const char* kName = "halves";
  static constexpr const char* kDescription = "Every other user";
  static constexpr const char* kSettings = R"([
    {"name": "order", "type": "text", "default": "distance", "help": "Has no effect"}])";

  static void cluster(const fp::Host& /*host*/, const fp_vectors& /*vectors*/, const fp::Job& job,
                      std::span<std::uint32_t> labels) {
    job.progress("halving", 0, 0);
    for (std::uint32_t row = 0; row < labels.size(); ++row) labels[row] = row % 2;
  }
};

}  // namespace

FP_PLUGIN(Halves)
