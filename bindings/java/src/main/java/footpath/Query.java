package footpath;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Asks what a person should see next. What is not set takes the library's default. */
public final class Query {
  private String model;
  private String user;
  private List<String> session;
  private String sessionId;
  private String similarTo;
  private int k;
  private int offset;
  private Boolean keepSeen;
  private Boolean fallback;
  private List<String> categories;
  private List<String> among;
  private List<String> exclude;
  private Map<String, Double> boost;
  private Integer maxPerCategory;
  private double halfLife;
  private final Map<String, Object> more = new TreeMap<>(); // what the struct has no field for

  public Query model(String model) {
    this.model = model;
    return this;
  }

  /** Brings in the history, whose latest session is the live one. */
  public Query user(String user) {
    this.user = user;
    return this;
  }

  /** Oldest first. It stands in for the live session. */
  public Query session(List<String> session) {
    this.session = List.copyOf(session);
    return this;
  }

  /** The events stored under it are the live session, which {@link #session} then continues. */
  public Query sessionId(String sessionId) {
    this.sessionId = sessionId;
    return this;
  }

  /** Asks for items like this one, instead of a session's next. */
  public Query similarTo(String similarTo) {
    this.similarTo = similarTo;
    return this;
  }

  /** Asks what goes into one order with these. */
  public Query togetherWith(List<String> togetherWith) {
    more.put("together_with", List.copyOf(togetherWith));
    return this;
  }

  /** Gives each of these once, in this person's order. */
  public Query rank(List<String> rank) {
    more.put("rank", List.copyOf(rank));
    return this;
  }

  /** Your own score for each item of {@link #rank}, to blend with. */
  public Query rankScores(List<? extends Number> rankScores) {
    more.put("rank_scores", List.copyOf(rankScores));
    return this;
  }

  /** The most hits to return. */
  public Query k(int k) {
    this.k = FootpathException.atLeast(0, k, "k");
    // To the struct, 0 is unset.
    more.compute("k", (key, earlier) -> k == 0 ? 0 : null);
    return this;
  }

  public Query offset(int offset) {
    this.offset = FootpathException.atLeast(0, offset, "offset");
    return this;
  }

  /** Whether items in the history and the session are offered too. */
  public Query keepSeen(boolean keepSeen) {
    this.keepSeen = keepSeen;
    return this;
  }

  /** Only events of these types make an item count as seen. */
  public Query seenTypes(List<String> seenTypes) {
    more.put("seen", List.copyOf(seenTypes));
    return this;
  }

  /** Whether popular items fill a short list. */
  public Query fallback(boolean fallback) {
    this.fallback = fallback;
    return this;
  }

  /** Admits items that have any of these. */
  public Query categories(List<String> categories) {
    this.categories = List.copyOf(categories);
    return this;
  }

  /** Admits these items alone. */
  public Query among(List<String> among) {
    this.among = List.copyOf(among);
    return this;
  }

  public Query exclude(List<String> exclude) {
    this.exclude = List.copyOf(exclude);
    return this;
  }

  /** A condition on attributes, such as {@code Map.of("price", Map.of("$lt", 20))}. */
  public Query where(Map<String, ?> where) {
    more.put("where", new TreeMap<>(where));
    return this;
  }

  /** A factor for each category. */
  public Query boost(Map<String, Double> boost) {
    this.boost = new TreeMap<>(boost);
    return this;
  }

  public Query maxPerCategory(int maxPerCategory) {
    this.maxPerCategory = FootpathException.atLeast(0, maxPerCategory, "maxPerCategory");
    return this;
  }

  /** A cap on each value of an attribute. */
  public Query maxPer(Map<String, Integer> maxPer) {
    more.put("max_per", new TreeMap<>(maxPer));
    return this;
  }

  /** Each item's position, counted from 1. */
  public Query pin(Map<String, Integer> pin) {
    more.put("pin", new TreeMap<>(pin));
    return this;
  }

  /** The attributes, or "title", to give with each hit. */
  public Query fields(List<String> fields) {
    more.put("fields", List.copyOf(fields));
    return this;
  }

  /** For the model "trending". Zero is its own. */
  public Query halfLife(Duration halfLife) {
    this.halfLife = halfLife.getSeconds() + halfLife.getNano() / 1e9;
    return this;
  }

  /** Where the answer is shown. It is stored as an impression, and has a {@link Answer#request}. */
  public Query placement(String placement) {
    more.put("placement", placement);
    return this;
  }

  /** Whether a placement learns from what was ignored, and tries new items. */
  public Query adapt(boolean adapt) {
    more.put("adapt", adapt);
    return this;
  }

  boolean has(String key) {
    return more.get(key) != null;
  }

  private Map<String, Object> json() {
    if (!has("placement")) {
      return more;
    }
    // The struct cannot tell their defaults from silence, which leaves them to an arm.
    Map<String, Object> all = new TreeMap<>(more);
    all.putIfAbsent("seen", Boolean.FALSE.equals(keepSeen) ? "drop" : null);
    all.put("fallback", fallback);
    all.put("max_per_category", maxPerCategory);
    return all;
  }

  void fill(C.QueryStruct struct, Arena arena) {
    struct.size = struct.size();
    struct.flags =
        (Boolean.TRUE.equals(keepSeen) ? C.KEEP_SEEN : 0)
            | (Boolean.FALSE.equals(fallback) ? C.NO_FALLBACK : 0);
    struct.k = k;
    struct.offset = offset;
    struct.model = arena.text(model);
    struct.user = arena.text(user);
    struct.session = arena.texts(session);
    struct.sessionCount = sizeOf(session);
    struct.similarTo = arena.text(similarTo);
    struct.categories = arena.texts(categories);
    struct.categoryCount = sizeOf(categories);
    struct.among = arena.texts(among);
    struct.amongCount = sizeOf(among);
    struct.exclude = arena.texts(exclude);
    struct.excludeCount = sizeOf(exclude);
    struct.maxPerCategory = maxPerCategory == null ? 0 : maxPerCategory;
    struct.sessionId = arena.text(sessionId);
    struct.halfLife = halfLife;
    struct.json = more.isEmpty() ? null : arena.json(json());
    if (boost != null) {
      struct.boostCategories = arena.texts(boost.keySet());
      struct.boostCount = boost.size();
      struct.boostFactors = arena.doubles(boost.values());
    }
  }

  private static int sizeOf(List<String> list) {
    return list == null ? 0 : list.size();
  }
}
