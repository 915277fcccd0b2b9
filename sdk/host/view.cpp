#include "host/view.hpp"

#include <algorithm>
#include <utility>

namespace footpath::host {

ItemContent::ItemContent(std::string title, std::string text, std::vector<std::string> categories,
                         ItemOrigin origin, std::vector<ItemAttribute> attributes)
    : title_(std::move(title)),
      text_(std::move(text)),
      categories_(std::move(categories)),
      attributes_(std::move(attributes)) {
  for (const std::string& category : categories_) category_pointers_.push_back(category.c_str());
  raw_attributes_.reserve(attributes_.size());
  for (const auto& [name, value, number, kind] : attributes_) {
    raw_attributes_.push_back({name.c_str(), value.c_str(), number, kind});
  }
  raw_ = {sizeof(fp_item),
          static_cast<std::uint32_t>(categories_.size()),
          category_pointers_.data(),
          title_.c_str(),
          text_.c_str(),
          origin.published,
          origin.declared ? 1U : 0U,
          static_cast<std::uint32_t>(raw_attributes_.size()),
          raw_attributes_.data()};
}

void ItemContent::set_vector(std::uint32_t size, VectorReader reader) {
  if (size == 0) return;
  read_vector_ = std::move(reader);
  raw_.context = this;
  raw_.vector = vector;
  raw_.vector_size = size;
}

fp_status ItemContent::vector(const fp_item* item, float* numbers, fp_error* error) noexcept {
  const auto& self = *static_cast<const ItemContent*>(item->context);
  return fp::guard(error, [&] { self.read_vector_({numbers, self.raw_.vector_size}); });
}

View::View(fp::SessionBuilder sessions, std::uint32_t item_count, std::uint32_t user_count,
           Texts texts, std::int64_t session_gap)
    : sessions_(std::move(sessions)),
      texts_(std::move(texts)),
      items_(item_count),
      registrations_(user_count),
      raw_{sizeof(fp_view), item_count, user_count, sessions_.raw(), this, item, registration} {
  raw_.session_gap = session_gap;
}

const fp_item* View::item(const fp_view* view, std::uint32_t item) noexcept try {
  View& self = *static_cast<View*>(view->context);
  const std::scoped_lock lock(self.mutex_);
  auto& content = self.items_.at(item);
  if (!content) content = self.texts_.item(item);
  return content->raw();
} catch (...) {
  return nullptr;
}

const char* View::registration(const fp_view* view, std::uint32_t user) noexcept try {
  View& self = *static_cast<View*>(view->context);
  const std::scoped_lock lock(self.mutex_);
  auto& text = self.registrations_.at(user);
  if (!text) text = std::make_unique<std::string>(self.texts_.registration(user));
  return text->c_str();
} catch (...) {
  return nullptr;
}

fp::SessionBuilder cut_sessions(fp::Sessions sessions, const std::uint32_t* keep) {
  fp::SessionBuilder cut;
  cut.reserve(sessions.size(), sessions.event_count());
  for (const fp::Session session : sessions) {
    const auto kept = std::min<std::size_t>(keep[session.index()], session.size());
    if (kept == 0) continue;
    cut.add(session, 0, kept);
    if (kept == session.size()) cut.add_searches(session.searches());
    cut.end_session(session.user());
  }
  return cut;
}

}  // namespace footpath::host
