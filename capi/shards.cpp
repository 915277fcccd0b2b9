// Fitting on many machines.
#include "engine/sharding/shards.hpp"

#include "boundary.hpp"
#include "engine/sharding/packing.hpp"
#include "options.hpp"

using namespace footpath;        // NOLINT(google-build-using-namespace)
using namespace footpath::capi;  // NOLINT(google-build-using-namespace)

namespace {

store::Blob parcel_bytes(const void* parcels, size_t size) {
  if (parcels == nullptr && size > 0) refuse_null("the parcels");
  return {static_cast<const std::uint8_t*>(parcels), size};
}

}  // namespace

footpath_error* footpath_pack(footpath_engine* engine, const char* options, footpath_sink sink,
                              footpath_progress progress, void* context) {
  return guarded([&] {
    Progress listener = progress_for(progress, context);
    pack(required(engine, "engine"), options_for("pack", options), sink_for(sink, context),
         listener);
  });
}

footpath_error* footpath_unpack(footpath_engine* engine, const void* parcels, size_t size,
                                footpath_progress progress, void* context, char** report) {
  return guarded(report, [&] {
    Progress listener = progress_for(progress, context);
    return unpack(required(engine, "engine"), parcel_bytes(parcels, size), listener);
  });
}

footpath_error* footpath_count_shards(footpath_engine* engine, const void* earlier, size_t size,
                                      const char* options, footpath_sink sink,
                                      footpath_progress progress, void* context, char** report) {
  return guarded(report, [&] {
    Progress listener = progress_for(progress, context);
    return count_shards(required(engine, "engine"), options_for("count_shards", options),
                        parcel_bytes(earlier, size), sink_for(sink, context), listener);
  });
}

footpath_error* footpath_sum_shard(footpath_engine* engine, const void* counts, size_t size,
                                   const char* options, footpath_sink sink,
                                   footpath_progress progress, void* context) {
  return guarded([&] {
    Progress listener = progress_for(progress, context);
    sum_shard(required(engine, "engine"), options_for("sum_shard", options),
              parcel_bytes(counts, size), sink_for(sink, context), listener);
  });
}

footpath_error* footpath_merge_shards(footpath_engine* engine, const void* shards, size_t size,
                                      const char* options, footpath_progress progress,
                                      void* context, char** report) {
  return guarded(report, [&] {
    Progress listener = progress_for(progress, context);
    return merge_shards(required(engine, "engine"), options_for("merge_shards", options),
                        parcel_bytes(shards, size), listener);
  });
}
