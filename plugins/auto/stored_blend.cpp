#include "stored_blend.hpp"

#include <array>
#include <utility>

namespace footpath::blend {
namespace {

constexpr const char* kFormat = "auto/2";

// No plugin can have these names.
constexpr std::array kOwnParts{std::pair{"(tail)", &StoredBlend::tail},
                               std::pair{"(associations)", &StoredBlend::associations_in_sessions},
                               std::pair{"(orders)", &StoredBlend::associations_in_orders}};

}  // namespace

StoredBlend StoredBlend::read(const fp::Host& host, fp::Bytes model) {
  fp::ModelReader reader(model, kFormat);
  StoredBlend stored{.ensemble = Ensemble::read(reader),
                     .ensemble_events = reader.value<std::uint64_t>()};
  stored.statistics = Statistics::read(reader, stored.ensemble.has_tail);
  stored.members.resize(stored.ensemble.members.size());
  for (std::optional<fp::Bytes>& member : stored.members) member = reader.part(host);
  for (const auto& [name, part] : kOwnParts) {
    if (stored.ensemble.has_tail) stored.*part = reader.part(host).value_or(fp::Bytes());
  }
  reader.finish();
  return stored;
}

void StoredBlend::write(const fp::Job& job) const {
  fp::ModelWriter writer(job.model(), kFormat);
  ensemble.write(writer);
  writer.value(ensemble_events);
  statistics.write(writer);
  for (std::size_t member = 0; member < members.size(); ++member) {
    if (const std::optional<fp::Bytes> bytes = members[member]) {
      writer.part(job, ensemble.members[member].name, *bytes);
    } else {
      writer.absent_part();
    }
  }
  for (const auto& [name, part] : kOwnParts) writer.part(job, name, this->*part);
}

}  // namespace footpath::blend
