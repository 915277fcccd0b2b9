package footpath;

import com.sun.jna.Callback;
import com.sun.jna.Library;
import com.sun.jna.Pointer;
import com.sun.jna.Structure;
import com.sun.jna.Structure.FieldOrder;

/** The declarations of footpath.h. A {@code long} stands for size_t, so it needs a 64-bit JVM. */
interface C extends Library {
  C LIBRARY = Loader.load();

  int VISIBLE = 1;
  int HIDDEN = 2;
  int KEEP_SEEN = 1;
  int NO_FALLBACK = 2;
  long NO_TIME = Long.MIN_VALUE;

  interface ProgressCallback extends Callback {
    int invoke(Pointer context, Pointer stage, long done, long total);
  }

  interface SinkCallback extends Callback {
    int invoke(Pointer context, Pointer data, long size);
  }

  @FieldOrder({
    "size",
    "bytes",
    "user",
    "session",
    "item",
    "type",
    "text",
    "time",
    "weight",
    "timeText",
    "quantity",
    "rating",
    "hasRating",
    "request"
  })
  class EventStruct extends Structure {
    public int size, bytes;
    public Pointer user, session, item, type, text;
    public long time;
    public double weight, quantity, rating;
    public Pointer timeText, request;
    public int hasRating;
  }

  @FieldOrder({
    "size",
    "visibility",
    "item",
    "title",
    "text",
    "categories",
    "categoryCount",
    "published",
    "expires",
    "attributes",
    "vector",
    "vectorSize"
  })
  class ItemStruct extends Structure {
    public int size, visibility;
    public Pointer item, title, text, categories, attributes, vector;
    public long categoryCount, published, expires, vectorSize;
  }

  /** Each footpath_list is spread into its two fields. */
  @FieldOrder({
    "size",
    "flags",
    "k",
    "offset",
    "model",
    "user",
    "session",
    "sessionCount",
    "similarTo",
    "categories",
    "categoryCount",
    "among",
    "amongCount",
    "exclude",
    "excludeCount",
    "boostCategories",
    "boostCount",
    "boostFactors",
    "maxPerCategory",
    "sessionId",
    "halfLife",
    "json"
  })
  class QueryStruct extends Structure {
    public int size, flags, k, offset;
    public Pointer model, user, session, similarTo, categories, among, exclude;
    public long sessionCount, categoryCount, amongCount, excludeCount, boostCount;
    public Pointer boostCategories, boostFactors;
    public int maxPerCategory;
    public Pointer sessionId, json;
    public double halfLife;
  }

  int footpath_error_code(Pointer error);

  String footpath_error_name(Pointer error);

  String footpath_error_message(Pointer error);

  void footpath_error_free(Pointer error);

  void footpath_free(Pointer text);

  String footpath_version();

  Pointer footpath_describe(Pointer json);

  Pointer footpath_open(Pointer path, Pointer options, Pointer engine);

  void footpath_close(Pointer engine);

  Pointer footpath_configure(Pointer engine, Pointer changes, Pointer settings);

  Pointer footpath_warnings(Pointer engine, Pointer json);

  Pointer footpath_stats(Pointer engine, Pointer json);

  Pointer footpath_maintain(
      Pointer engine, ProgressCallback progress, Pointer context, Pointer report);

  Pointer footpath_backup(Pointer engine, Pointer path, ProgressCallback progress, Pointer context);

  Pointer footpath_restore(
      Pointer path,
      Pointer backup,
      Pointer options,
      ProgressCallback progress,
      Pointer context,
      Pointer report);

  Pointer footpath_check(
      Pointer path, Pointer options, ProgressCallback progress, Pointer context, Pointer report);

  Pointer footpath_import(
      Pointer engine,
      Pointer paths,
      long count,
      Pointer options,
      ProgressCallback progress,
      Pointer context,
      Pointer report);

  Pointer footpath_imports(Pointer engine, Pointer json);

  Pointer footpath_undo_import(
      Pointer engine, long id, ProgressCallback progress, Pointer context, Pointer report);

  Pointer footpath_observe(Pointer engine, Pointer events, long count);

  Pointer footpath_observe_json(Pointer engine, Pointer lines, Pointer options, Pointer report);

  Pointer footpath_export(Pointer engine, Pointer options, SinkCallback sink, Pointer context);

  Pointer footpath_expire(Pointer engine, Pointer report);

  Pointer footpath_visitor_id(Pointer engine, Pointer address, Pointer userAgent, Pointer user);

  Pointer footpath_item_id(Pointer engine, Pointer url, Pointer item);

  Pointer footpath_put_items(Pointer engine, Pointer items, long count);

  Pointer footpath_delete_items(Pointer engine, Pointer items, long count);

  Pointer footpath_put_items_json(Pointer engine, Pointer items, Pointer report);

  Pointer footpath_clear_vectors(Pointer engine, Pointer report);

  Pointer footpath_texts_to_embed(Pointer engine, Pointer options, Pointer json);

  Pointer footpath_put_embeddings(Pointer engine, Pointer json, Pointer report);

  Pointer footpath_put_user(Pointer engine, Pointer user, Pointer text);

  Pointer footpath_merge_users(Pointer engine, Pointer visitor, Pointer user);

  Pointer footpath_forget(Pointer engine, Pointer users, long count, Pointer report);

  Pointer footpath_profile(Pointer engine, Pointer user, Pointer options, Pointer json);

  Pointer footpath_mute(Pointer engine, Pointer user, Pointer options);

  Pointer footpath_train(
      Pointer engine, Pointer options, ProgressCallback progress, Pointer context, Pointer report);

  Pointer footpath_models(Pointer engine, Pointer json);

  Pointer footpath_drop_model(Pointer engine, Pointer model);

  Pointer footpath_clusters(Pointer engine, Pointer options, Pointer json);

  Pointer footpath_segment(Pointer engine, Pointer query, Pointer json);

  Pointer footpath_evaluate(
      Pointer engine, Pointer options, ProgressCallback progress, Pointer context, Pointer report);

  Pointer footpath_report(
      Pointer engine,
      Pointer options,
      SinkCallback sink,
      ProgressCallback progress,
      Pointer context,
      Pointer summary);

  Pointer footpath_pack(
      Pointer engine,
      Pointer options,
      SinkCallback sink,
      ProgressCallback progress,
      Pointer context);

  Pointer footpath_unpack(
      Pointer engine,
      Pointer parcels,
      long size,
      ProgressCallback progress,
      Pointer context,
      Pointer report);

  Pointer footpath_count_shards(
      Pointer engine,
      Pointer earlier,
      long size,
      Pointer options,
      SinkCallback sink,
      ProgressCallback progress,
      Pointer context,
      Pointer report);

  Pointer footpath_sum_shard(
      Pointer engine,
      Pointer counts,
      long size,
      Pointer options,
      SinkCallback sink,
      ProgressCallback progress,
      Pointer context);

  Pointer footpath_merge_shards(
      Pointer engine,
      Pointer shards,
      long size,
      Pointer options,
      ProgressCallback progress,
      Pointer context,
      Pointer report);

  Pointer footpath_plugins(Pointer options, Pointer json);

  Pointer footpath_check_plugin(
      Pointer path, Pointer options, ProgressCallback progress, Pointer context, Pointer report);

  Pointer footpath_recommend(Pointer engine, Pointer query, Pointer answer);

  long footpath_answer_count(Pointer answer);

  String footpath_answer_item(Pointer answer, long index);

  double footpath_answer_score(Pointer answer, long index);

  String footpath_answer_why(Pointer answer, long index);

  String footpath_answer_fields(Pointer answer, long index);

  String footpath_answer_empty(Pointer answer);

  String footpath_answer_request(Pointer answer);

  String footpath_answer_arm(Pointer answer);

  void footpath_answer_free(Pointer answer);

  Pointer footpath_recommend_json(Pointer engine, Pointer query, Pointer defaults, Pointer answer);

  Pointer footpath_audience(
      Pointer engine,
      Pointer item,
      Pointer options,
      ProgressCallback progress,
      Pointer context,
      Pointer json);

  Pointer footpath_start_experiment(Pointer engine, Pointer name, Pointer definition, Pointer json);

  Pointer footpath_stop_experiment(Pointer engine, Pointer name, Pointer json);

  Pointer footpath_results(Pointer engine, Pointer options, Pointer json);

  Pointer footpath_recommend_all(
      Pointer engine, Pointer query, SinkCallback sink, ProgressCallback progress, Pointer context);
}
