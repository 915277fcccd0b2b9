package footpath;

import static footpath.C.LIBRARY;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.databind.JsonNode;
import com.sun.jna.Pointer;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.function.Function;

/**
 * An open database. Threads may share it.
 *
 * <p>A failure is a {@link FootpathException}. Interrupting the thread cancels a call that takes a
 * {@link Progress} or a stream: it throws {@link java.util.concurrent.CancellationException}, and
 * the thread stays interrupted. A stream's failure is a {@link java.io.UncheckedIOException}.
 */
public final class Engine implements AutoCloseable {
  /** What a database holds. {@code vectors} is null if no item has one. */
  public record Stats(
      long events,
      long users,
      long items,
      long sessions,
      @JsonInclude(JsonInclude.Include.NON_NULL) VectorStats vectors) {}

  /** The items' vectors. {@code model} is null for those that came with the items. */
  public record VectorStats(long items, int size, String model) {}

  /** A parcel of counts for each shard, and the report on counting them. */
  public record Counts(List<byte[]> parcels, JsonNode report) {}

  /** How likely a user is to want an item. */
  public record UserScore(String user, double score) {}

  private final Object lock = new Object();
  private final Pointer pointer;
  private int holders = 1; // the running calls, and the owner until it closes
  private boolean closed;

  private Engine(Pointer pointer) {
    this.pointer = pointer;
  }

  /** Opens the database at {@code path}, or creates it. */
  public static Engine open(Path path) {
    return open(path, Map.of());
  }

  public static Engine open(Path path, Map<String, ?> options) {
    return Call.run(
        null,
        c -> LIBRARY.footpath_open(c.arena.text(path.toString()), c.arena.json(options), c.out),
        Engine::new);
  }

  /** Calls that are running finish first. Later ones throw {@link IllegalStateException}. */
  @Override
  public void close() {
    synchronized (lock) {
      if (!closed) {
        closed = true;
        release();
      }
    }
  }

  /** Stores settings, and gives all that are in force. A null value restores a default. */
  public JsonNode configure(Map<String, ?> changes) {
    return json(c -> LIBRARY.footpath_configure(c.engine, c.arena.json(changes), c.out));
  }

  /** Takes the warnings that no report has carried. */
  public List<String> warnings() {
    return json(c -> LIBRARY.footpath_warnings(c.engine, c.out))
        .valueStream()
        .map(JsonNode::asText)
        .toList();
  }

  public Stats stats() {
    JsonNode counts = json(c -> LIBRARY.footpath_stats(c.engine, c.out));
    JsonNode vectors = counts.get("vectors");
    return new Stats(
        counts.get("events").asLong(),
        counts.get("users").asLong(),
        counts.get("items").asLong(),
        counts.get("sessions").asLong(),
        vectors == null
            ? null
            : new VectorStats(
                vectors.get("items").asLong(),
                vectors.get("size").asInt(),
                vectors.get("model").textValue()));
  }

  /** Does what is due, such as a fit. It is next to free when nothing is, so call it often. */
  public JsonNode maintain() {
    return maintain(Progress.NONE);
  }

  public JsonNode maintain(Progress progress) {
    return json(c -> LIBRARY.footpath_maintain(c.engine, c.progress(progress), null, c.out));
  }

  /** Copies the database, which may be in use, to a new file. */
  public void backup(Path path, Progress progress) {
    call(
        c ->
            LIBRARY.footpath_backup(
                c.engine, c.arena.text(path.toString()), c.progress(progress), null));
  }

  /** Reads logs or event files. */
  public JsonNode importFiles(List<Path> paths) {
    return importFiles(paths, Map.of(), Progress.NONE);
  }

  /** Reads logs or event files, or what the option "kind" says. */
  public JsonNode importFiles(List<Path> paths, Map<String, ?> options, Progress progress) {
    List<String> names = paths.stream().map(Path::toString).toList();
    return json(
        c ->
            LIBRARY.footpath_import(
                c.engine,
                c.arena.texts(names),
                names.size(),
                c.arena.json(options),
                c.progress(progress),
                null,
                c.out));
  }

  /** Lists the imports that can be undone, oldest first. */
  public JsonNode imports() {
    return json(c -> LIBRARY.footpath_imports(c.engine, c.out));
  }

  /** Takes back an import, and what models learned from it. */
  public JsonNode undoImport(long id) {
    return undoImport(id, Progress.NONE);
  }

  public JsonNode undoImport(long id, Progress progress) {
    return json(c -> LIBRARY.footpath_undo_import(c.engine, id, c.progress(progress), null, c.out));
  }

  /** Stores an event. The next query reflects it. */
  public void observe(Event event) {
    observe(List.of(event));
  }

  /** Stores all the events or none. */
  public void observe(List<Event> events) {
    List<Event> copy = List.copyOf(events);
    call(
        c -> {
          Pointer array = c.arena.structs(copy, new C.EventStruct(), (e, s) -> e.fill(s, c.arena));
          return LIBRARY.footpath_observe(c.engine, array, copy.size());
        });
  }

  /** The same for a JSON list or JSON lines, with the keys that {@link #export} writes. */
  public JsonNode observeJson(String events, Map<String, ?> options) {
    return json(
        c ->
            LIBRARY.footpath_observe_json(
                c.engine, c.arena.text(events), c.arena.json(options), c.out));
  }

  /** Writes events as JSON lines; with the option "user", all that is held on that user. */
  public void export(OutputStream stream, Map<String, ?> options) {
    call(c -> LIBRARY.footpath_export(c.engine, c.arena.json(options), c.sink(stream), null));
  }

  /** Drops the events that the setting "retention_days" no longer covers. */
  public JsonNode expire() {
    return json(c -> LIBRARY.footpath_expire(c.engine, c.out));
  }

  /** The user id that the importer gives to this address and user agent (which may be null). */
  public String visitorId(String address, String userAgent) {
    return call(
        c ->
            LIBRARY.footpath_visitor_id(
                c.engine, c.arena.text(address), c.arena.text(userAgent), c.out));
  }

  /** The item id that the importer gives to this URL. */
  public String itemId(String url) {
    return call(c -> LIBRARY.footpath_item_id(c.engine, c.arena.text(url), c.out));
  }

  /** Adds, changes, hides or shows items: all or none. */
  public void putItems(List<Item> items) {
    List<Item> copy = List.copyOf(items);
    call(
        c -> {
          Pointer array = c.arena.structs(copy, new C.ItemStruct(), (i, s) -> i.fill(s, c.arena));
          return LIBRARY.footpath_put_items(c.engine, array, copy.size());
        });
  }

  /** The same for a JSON list, as a web service would pass it on. */
  public JsonNode putItemsJson(String items) {
    return json(c -> LIBRARY.footpath_put_items_json(c.engine, c.arena.text(items), c.out));
  }

  /** Drops all that describes the items, vectors too, and stops serving them. */
  public void deleteItems(List<String> items) {
    List<String> copy = List.copyOf(items);
    call(c -> LIBRARY.footpath_delete_items(c.engine, c.arena.texts(copy), copy.size()));
  }

  /** Removes every item's vector, so that another model's can follow. */
  public JsonNode clearVectors() {
    return json(c -> LIBRARY.footpath_clear_vectors(c.engine, c.out));
  }

  /** The next items whose text has yet to be embedded. Options: "model", "limit", "after". */
  public JsonNode textsToEmbed(Map<String, ?> options) {
    return json(c -> LIBRARY.footpath_texts_to_embed(c.engine, c.arena.json(options), c.out));
  }

  /** Stores a model's vectors of those texts, but for any that have changed since. */
  public JsonNode putEmbeddings(String model, List<Embedding> items) {
    Map<String, ?> batch = Map.of("model", model, "items", items);
    return json(c -> LIBRARY.footpath_put_embeddings(c.engine, c.arena.json(batch), c.out));
  }

  /** Stores what a user says of themselves, such as occupation and interests. */
  public void putUser(String user, String text) {
    call(c -> LIBRARY.footpath_put_user(c.engine, c.arena.text(user), c.arena.text(text)));
  }

  /** Moves all that is held on {@code visitor} to {@code user}. */
  public void mergeUsers(String visitor, String user) {
    call(c -> LIBRARY.footpath_merge_users(c.engine, c.arena.text(visitor), c.arena.text(user)));
  }

  /** Erases users, so that their ids are nowhere in the file. */
  public JsonNode forget(List<String> users) {
    List<String> copy = List.copyOf(users);
    return json(c -> LIBRARY.footpath_forget(c.engine, c.arena.texts(copy), copy.size(), c.out));
  }

  /** What is known of a user: recent events, and interest in classes and their terms. */
  public JsonNode profile(String user, Map<String, ?> options) {
    return json(
        c -> LIBRARY.footpath_profile(c.engine, c.arena.text(user), c.arena.json(options), c.out));
  }

  /** Changes what a user's profile leaves out. Options: "terms", "classes" and "muted". */
  public void mute(String user, Map<String, ?> options) {
    call(c -> LIBRARY.footpath_mute(c.engine, c.arena.text(user), c.arena.json(options)));
  }

  /** Fits the default model. */
  public JsonNode train() {
    return train(Map.of(), Progress.NONE);
  }

  /** Fits a model and swaps it in. Options: "model", "settings", "as", "update" and "types". */
  public JsonNode train(Map<String, ?> options, Progress progress) {
    return json(
        c ->
            LIBRARY.footpath_train(
                c.engine, c.arena.json(options), c.progress(progress), null, c.out));
  }

  /** The stored models, the last fitted last. */
  public List<JsonNode> models() {
    return json(c -> LIBRARY.footpath_models(c.engine, c.out)).get("models").valueStream().toList();
  }

  public void dropModel(String model) {
    call(c -> LIBRARY.footpath_drop_model(c.engine, c.arena.text(model)));
  }

  /** A model's groups of pages or users, and their quality. Option: "model". */
  public JsonNode clusters(Map<String, ?> options) {
    return json(c -> LIBRARY.footpath_clusters(c.engine, c.arena.json(options), c.out));
  }

  /** The index in {@link #clusters} of the group of a "user" or a "session", under a "model". */
  public OptionalInt segment(Map<String, ?> query) {
    JsonNode segment =
        json(c -> LIBRARY.footpath_segment(c.engine, c.arena.json(query), c.out)).get("segment");
    return segment.isNull() ? OptionalInt.empty() : OptionalInt.of(segment.asInt());
  }

  /** Compares models on held-out sessions, and leaves the stored ones alone. */
  public JsonNode evaluate(Map<String, ?> options, Progress progress) {
    return json(
        c ->
            LIBRARY.footpath_evaluate(
                c.engine, c.arena.json(options), c.progress(progress), null, c.out));
  }

  /** What a person should see next, best first. An unknown user or item is no error. */
  public List<Hit> recommend(Query query) {
    return answer(query).hits();
  }

  /** The same, with the request, the arm, and the filter that emptied the list. */
  public Answer answer(Query query) {
    return run(
        c -> {
          Pointer struct =
              c.arena.structs(List.of(query), new C.QueryStruct(), (q, s) -> q.fill(s, c.arena));
          return LIBRARY.footpath_recommend(c.engine, struct, c.out);
        },
        answer -> Answer.take(answer, query));
  }

  /** Those most likely to want an item, best first. Options: "k", "model" and "seen". */
  public List<UserScore> audience(String item, Map<String, ?> options, Progress progress) {
    return json(c ->
            LIBRARY.footpath_audience(
                c.engine,
                c.arena.text(item),
                c.arena.json(options),
                c.progress(progress),
                null,
                c.out))
        .get("users")
        .valueStream()
        .map(one -> new UserScore(one.get("user").asText(), one.get("score").asDouble()))
        .toList();
  }

  /** Answers a query in JSON with JSON. The keys of {@code defaults}, or null, fill its gaps. */
  public String recommendJson(String query, String defaults) {
    return call(
        c ->
            LIBRARY.footpath_recommend_json(
                c.engine, c.arena.text(query), c.arena.text(defaults), c.out));
  }

  /** Writes one JSON object that maps every item to the hits for a session of that item alone. */
  public void recommendAll(OutputStream stream, Map<String, ?> query, Progress progress) {
    call(
        c ->
            LIBRARY.footpath_recommend_all(
                c.engine, c.arena.json(query), c.sink(stream), c.progress(progress), null));
  }

  /** Splits a placement's users among arms. Starting the same experiment again does nothing. */
  public JsonNode startExperiment(String name, Experiment experiment) {
    return json(
        c ->
            LIBRARY.footpath_start_experiment(
                c.engine, c.arena.text(name), c.arena.json(experiment.definition()), c.out));
  }

  /** Ends an experiment. Its results stay. */
  public JsonNode stopExperiment(String name) {
    return json(c -> LIBRARY.footpath_stop_experiment(c.engine, c.arena.text(name), c.out));
  }

  /** Impressions, clicks and conversions by placement, or with the option "experiment", by arm. */
  public JsonNode results(Map<String, ?> options) {
    return json(c -> LIBRARY.footpath_results(c.engine, c.arena.json(options), c.out));
  }

  /** Writes one HTML page on the traffic, the paths and the models, and gives a summary. */
  public JsonNode report(OutputStream stream, Map<String, ?> options, Progress progress) {
    return json(
        c ->
            LIBRARY.footpath_report(
                c.engine,
                c.arena.json(options),
                c.sink(stream),
                c.progress(progress),
                null,
                c.out));
  }

  /** Parcels of what the option "kind" names: "events" (in "parts"), "items" or "ledger". */
  public List<byte[]> pack(Map<String, ?> options, Progress progress) {
    List<byte[]> parcels = new ArrayList<>();
    call(
        c ->
            LIBRARY.footpath_pack(
                c.engine, c.arena.json(options), c.sink(parcels::add), c.progress(progress), null));
    return parcels;
  }

  /** Adds what {@link #pack} gave: all of it or none. */
  public JsonNode unpack(List<byte[]> parcels, Progress progress) {
    List<byte[]> copy = List.copyOf(parcels);
    return json(
        c ->
            LIBRARY.footpath_unpack(
                c.engine,
                c.arena.endToEnd(copy),
                Arena.sizeOf(copy),
                c.progress(progress),
                null,
                c.out));
  }

  /** Counts a "model" in "shards". {@code earlier} is empty, or what the last call gave. */
  public Counts countShards(List<byte[]> earlier, Map<String, ?> options, Progress progress) {
    List<byte[]> copy = List.copyOf(earlier);
    List<byte[]> parcels = new ArrayList<>();
    JsonNode report =
        json(
            c ->
                LIBRARY.footpath_count_shards(
                    c.engine,
                    c.arena.endToEnd(copy),
                    Arena.sizeOf(copy),
                    c.arena.json(options),
                    c.sink(parcels::add),
                    c.progress(progress),
                    null,
                    c.out));
    return new Counts(parcels, report);
  }

  /** Adds up one shard's counts. With the option "prune", the sum is ready to merge. */
  public byte[] sumShard(List<byte[]> counts, Map<String, ?> options, Progress progress) {
    List<byte[]> copy = List.copyOf(counts);
    List<byte[]> parcels = new ArrayList<>();
    call(
        c ->
            LIBRARY.footpath_sum_shard(
                c.engine,
                c.arena.endToEnd(copy),
                Arena.sizeOf(copy),
                c.arena.json(options),
                c.sink(parcels::add),
                c.progress(progress),
                null));
    return parcels.get(0);
  }

  /** Joins all the pruned shards, in order, and stores the model. Option: "as". */
  public JsonNode mergeShards(List<byte[]> shards, Map<String, ?> options, Progress progress) {
    List<byte[]> copy = List.copyOf(shards);
    return json(
        c ->
            LIBRARY.footpath_merge_shards(
                c.engine,
                c.arena.endToEnd(copy),
                Arena.sizeOf(copy),
                c.arena.json(options),
                c.progress(progress),
                null,
                c.out));
  }

  private JsonNode json(Function<Call, Pointer> body) {
    return Json.read(call(body));
  }

  private String call(Function<Call, Pointer> body) {
    return run(body, Call::takeText);
  }

  private <T> T run(Function<Call, Pointer> body, Function<Pointer, T> take) {
    synchronized (lock) {
      if (closed) {
        throw new IllegalStateException("the engine is closed");
      }
      holders++;
    }
    try {
      return Call.run(pointer, body, take);
    } finally {
      release();
    }
  }

  private void release() {
    synchronized (lock) {
      if (--holders == 0) {
        LIBRARY.footpath_close(pointer);
      }
    }
  }
}
