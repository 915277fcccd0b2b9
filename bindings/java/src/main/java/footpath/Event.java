package footpath;

import java.time.Instant;

/** Something that a person did. It needs a user or a session, and an item or a text. */
public final class Event {
  private String user;
  private String session;
  private String item;
  private String type;
  private String text;
  private Instant time;
  private double weight;
  private int bytes;
  private Double rating;
  private double quantity;
  private String request;

  public Event user(String user) {
    this.user = user;
    return this;
  }

  public Event session(String session) {
    this.session = session;
    return this;
  }

  public Event item(String item) {
    this.item = item;
    return this;
  }

  /** Such as "view" or "purchase". */
  public Event type(String type) {
    this.type = type;
    return this;
  }

  /** What the user searched for. */
  public Event text(String text) {
    this.text = text;
    return this;
  }

  public Event time(Instant time) {
    this.time = time;
    return this;
  }

  /** Instead of the type's weight. Below 0 is a dislike. */
  public Event weight(double weight) {
    this.weight = weight;
    return this;
  }

  /** On any scale. A low one counts against the item. */
  public Event rating(double rating) {
    this.rating = rating;
    return this;
  }

  /** Without a type, it makes the event a purchase, or below 0 a return. */
  public Event quantity(double quantity) {
    this.quantity = quantity;
    return this;
  }

  /** That of the {@link Answer} which led to it. It makes the event a click or a conversion. */
  public Event request(String request) {
    this.request = request;
    return this;
  }

  /** The page's size. */
  public Event bytes(int bytes) {
    this.bytes = FootpathException.atLeast(0, bytes, "bytes");
    return this;
  }

  void fill(C.EventStruct struct, Arena arena) {
    struct.size = struct.size();
    struct.bytes = bytes;
    struct.user = arena.text(user);
    struct.session = arena.text(session);
    struct.item = arena.text(item);
    struct.type = arena.text(type);
    struct.text = arena.text(text);
    struct.time = time == null ? 0 : time.toEpochMilli();
    struct.weight = weight;
    struct.quantity = quantity;
    struct.rating = rating == null ? 0 : rating;
    struct.hasRating = rating == null ? 0 : 1;
    struct.request = arena.text(request);
  }
}
