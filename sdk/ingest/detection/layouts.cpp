#include "ingest/detection/layouts.hpp"

#include <array>
#include <vector>

namespace footpath::ingest {
namespace {

constexpr auto event_names = std::to_array<FieldNames>({
    {Field::user, "user", "user_id user visitor_id customer_id"},
    {Field::anonymous, "anonymous", ""},
    {Field::session, "session", "session_id session invoice_no invoice"},
    {Field::item, "item", "item_id item stock_code movie_id"},
    {Field::rating, "rating", "rating stars star_rating"},
    {Field::time, "time",
     "timestamp time datetime event_time event_timestamp created_at ts invoice_date"},
    {Field::date, "date", "date event_date"},
    {Field::type, "type", "event_type type event event_name feedback_type"},
    {Field::weight, "weight", "weight"},
    {Field::value, "value", "event_value value"},
    {Field::quantity, "quantity", "quantity qty"},
    {Field::bytes, "bytes", "bytes"},
    {Field::text, "text", "text query"},
    {Field::request, "request", "request"},
    {Field::query, "", "searched"},
    {Field::referrer, "", "came_from"},
    {Field::inferred, "", "inferred"},
    {Field::log, "", "log"},
    {Field::untimed, "", "untimed"},
    {Field::record, "", "record"},
});

// Of two fields that claim a name, the earlier has it.
constexpr auto item_names = std::to_array<FieldNames>({
    {Field::item, "item", "item_id item id stock_code movie_id"},
    {Field::title, "title", "title name movie_title"},
    {Field::text, "text", "text description body content"},
    {Field::summary, "summary", ""},
    {Field::list, "category", "category categories genres"},
    {Field::hidden, "hidden", "hidden is_hidden"},
    {Field::listed, "listed", ""},
    {Field::published, "published", "published published_at creation_timestamp"},
    {Field::expires, "expires", "expires expires_at"},
    {Field::vector, "vector", "vector embedding embeddings"},
    {Field::state, "status", ""},
    {Field::availability, "availability", "availability"},
    {Field::stock, "stock", ""},
    {Field::tracked, "tracked", ""},
    {Field::backorders, "backorders", ""},
    {Field::parent, "parent", ""},
    {Field::sku, "", ""},
});

constexpr auto user_names = std::to_array<FieldNames>({
    {Field::user, "user", "user_id user id"},
    {Field::list, "text", ""},
});

constexpr std::string_view zero_time_of_go = "0001-01-01";

}  // namespace

std::span<const FieldNames> names_for(Content content) {
  const std::array<std::span<const FieldNames>, 4> all{log_field_names(), event_names, item_names,
                                                       user_names};
  return all.at(static_cast<std::size_t>(content));
}

std::span<const Layout> layouts() {
  static const std::vector<Layout> all{
      // Segment
      {.content = Content::events,
       .signs = "anonymousId, type track event, type identify traits, type page properties, event "
                "userId properties",
       .names = {{Field::anonymous, "anonymousId"},
                 {Field::item, "item_id item properties.product_id properties.sku product_id"},
                 {Field::time, "timestamp time originalTimestamp sentAt receivedAt"},
                 {Field::type, "event_type event_text event"},
                 {Field::rating, "properties.rating"},
                 {Field::quantity, "properties.quantity"},
                 {Field::text, "properties.query"}},
       .basket = "properties.products",
       .has_other_events = true},
      // Google Analytics 4, from BigQuery
      {.content = Content::events,
       .signs = "user_pseudo_id, event_name items",
       .names = {{Field::anonymous, "user_pseudo_id"}},
       .nothing = "(not set)",
       .basket = "items",
       .has_other_events = true},
      // Gorse
      {.content = Content::events, .signs = "FeedbackType", .nothing = zero_time_of_go},
      {.content = Content::items,
       .signs = "ItemId IsHidden, ItemId Labels Timestamp",
       .names = {{Field::text, "text description Comment"},
                 {Field::published, "published Timestamp"}},
       .nothing = zero_time_of_go,
       .lists = "Labels",
       .between_values = "|"},
      // Shopify, with its older and its newer names
      {.content = Content::items,
       .signs = "Handle Title, Handle Variant_SKU, Handle Option1_Value, URL_handle",
       .names = {{Field::item, "item_id item id Handle URL_handle"},
                 {Field::text, "Body_(HTML)"},
                 {Field::list, "Type Product_Type Product_Category"},
                 {Field::listed, "Published_on_online_store"},
                 {Field::state, "Status"},
                 {Field::stock, "Variant_Inventory_Qty Inventory_quantity"},
                 {Field::tracked, "Variant_Inventory_Tracker Inventory_tracker"},
                 {Field::backorders, "Variant_Inventory_Policy Continue_selling_when_out_of_stock"},
                 {Field::parent, "Handle URL_handle"}},
       .has_variants = true,
       .has_html = true,
       .has_category_paths = true,
       .lists = "Tags Option1_Value Option2_Value Option3_Value Variant_SKU SKU",
       .prices = "Variant_Price Price"},
      // WooCommerce
      {.content = Content::items,
       .signs = "Visibility_in_catalog, Type Name Published In_stock?, Type Name Published Parent, "
                "Type Name Published SKU, Type SKU Regular_price",
       .names = {{Field::summary, "Short_description"},
                 {Field::listed, "Published"},
                 {Field::state, "Visibility_in_catalog"},
                 {Field::availability, "In_stock?"},
                 {Field::parent, "Parent"},
                 {Field::sku, "SKU"}},
       .has_variants = true,
       .has_html = true,
       .has_category_paths = true,
       .between_categories = ",",
       .lists = "Tags Brands Attribute_1_value(s) Attribute_2_value(s) Attribute_3_value(s)",
       .prices = "Regular_price Sale_price"},
      // Google Merchant Center
      {.content = Content::items,
       .signs = "id availability, id item_group_id, id link price, id google_product_category",
       .names = {{Field::list, "product_type google_product_category"},
                 {Field::expires, "expiration_date"}},
       .has_category_paths = true},
      // RecBole
      {.content = Content::items, .signs = "token_seq", .names = {{Field::list, "class genre"}}},
      // Amazon Personalize
      {.content = Content::items,
       .signs = "ITEM_ID CREATION_TIMESTAMP, ITEM_ID CATEGORY_L1, ITEM_ID GENRES",
       .names = {{Field::list, "CATEGORY_L1 CATEGORY_L2 CATEGORY_L3 GENRE_L2 GENRE_L3"}},
       .lists = "*",
       .between_values = "|"},
      // MovieLens
      {.content = Content::items, .signs = "genres", .nothing = "(no genres listed)"},
  };
  return all;
}

}  // namespace footpath::ingest
