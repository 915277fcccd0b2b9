package footpath;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A change to an item. A field that is not set keeps what is stored. */
public final class Item {
  private String title;
  private String text;
  private List<String> categories;
  private Boolean hidden;
  private long published;
  private long expires;
  private float[] vector;
  private final String item;
  private final Map<String, Object> attributes = new TreeMap<>();

  public Item(String item) {
    this.item = item;
  }

  public Item title(String title) {
    this.title = title;
    return this;
  }

  public Item text(String text) {
    this.text = text;
    return this;
  }

  public Item categories(List<String> categories) {
    this.categories = List.copyOf(categories);
    return this;
  }

  /** A hidden item is not recommended. */
  public Item hidden(boolean hidden) {
    this.hidden = hidden;
    return this;
  }

  /** It is not served before this. {@link Instant#EPOCH} clears it. */
  public Item published(Instant published) {
    this.published = timeOf(published);
    return this;
  }

  /** It is not served from this time on. {@link Instant#EPOCH} clears it. */
  public Item expires(Instant expires) {
    this.expires = timeOf(expires);
    return this;
  }

  /** Sets it to a number, a boolean, a string or a list of strings. Null removes it. */
  public Item attribute(String name, Object value) {
    attributes.put(name, value);
    return this;
  }

  /** Calls {@link #attribute} for each. */
  public Item attributes(Map<String, ?> attributes) {
    this.attributes.putAll(attributes);
    return this;
  }

  /** From any model, and as long as the other items'. An empty one removes it. */
  public Item vector(float... vector) {
    this.vector = vector == null ? null : vector.clone();
    return this;
  }

  private static long timeOf(Instant time) {
    return time == null ? 0 : time.toEpochMilli() == 0 ? C.NO_TIME : time.toEpochMilli();
  }

  void fill(C.ItemStruct struct, Arena arena) {
    struct.size = struct.size();
    struct.visibility = hidden == null ? 0 : hidden ? C.HIDDEN : C.VISIBLE;
    struct.item = arena.text(item);
    struct.title = arena.text(title);
    struct.text = arena.text(text);
    struct.categories = arena.texts(categories);
    struct.categoryCount = categories == null ? 0 : categories.size();
    struct.published = published;
    struct.expires = expires;
    struct.attributes = attributes.isEmpty() ? null : arena.json(attributes);
    struct.vector = arena.floats(vector);
    struct.vectorSize = vector == null ? 0 : vector.length;
  }
}
