package footpath;

/** The vector of an item's text, with the revision that {@link Engine#textsToEmbed} gave. */
public record Embedding(String item, long revision, float[] vector) {}
