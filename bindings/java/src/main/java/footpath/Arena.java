package footpath;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.jna.Native;
import com.sun.jna.Pointer;
import com.sun.jna.Structure;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;

/** Native copies of a call's arguments, freed together. Null stays null. */
final class Arena implements AutoCloseable {
  private final List<Pointer> blocks = new ArrayList<>();

  /** Even an empty block has an address. */
  Pointer allocate(long size) {
    long address = Native.malloc(Math.max(size, 1));
    if (address == 0) {
      throw new OutOfMemoryError("cannot allocate " + size + " bytes of native memory");
    }
    Pointer block = new Pointer(address);
    blocks.add(block);
    return block;
  }

  Pointer text(String text) {
    if (text == null) {
      return null;
    }
    // Either would silently turn one id into another.
    if (text.codePoints().anyMatch(c -> c == 0 || Character.getType(c) == Character.SURROGATE)) {
      throw FootpathException.invalid(
          "text must not hold a zero character, or half of a surrogate pair");
    }
    byte[] bytes = (text + '\0').getBytes(UTF_8);
    Pointer block = allocate(bytes.length);
    block.write(0, bytes, 0, bytes.length);
    return block;
  }

  Pointer json(Map<String, ?> options) {
    return options == null ? null : text(Json.write(options));
  }

  Pointer texts(Collection<String> texts) {
    if (texts == null) {
      return null;
    }
    Pointer[] pointers = texts.stream().map(this::text).toArray(Pointer[]::new);
    Pointer block = allocate((long) pointers.length * Native.POINTER_SIZE);
    block.write(0, pointers, 0, pointers.length);
    return block;
  }

  Pointer doubles(Collection<Double> numbers) {
    double[] values = numbers.stream().mapToDouble(Double::doubleValue).toArray();
    Pointer block = allocate((long) values.length * Double.BYTES);
    block.write(0, values, 0, values.length);
    return block;
  }

  Pointer floats(float[] numbers) {
    if (numbers == null) {
      return null;
    }
    Pointer block = allocate((long) numbers.length * Float.BYTES);
    block.write(0, numbers, 0, numbers.length);
    return block;
  }

  static long sizeOf(List<byte[]> parcels) {
    return parcels.stream().mapToLong(parcel -> parcel.length).sum();
  }

  Pointer endToEnd(List<byte[]> parcels) {
    Pointer block = allocate(sizeOf(parcels));
    long offset = 0;
    for (byte[] parcel : parcels) {
      block.write(offset, parcel, 0, parcel.length);
      offset += parcel.length;
    }
    return block;
  }

  /** An array of structs. One is reused for all, as JNA is slow to make them. */
  <T, S extends Structure> Pointer structs(List<T> values, S struct, BiConsumer<T, S> fill) {
    int size = struct.size();
    Pointer block = allocate((long) values.size() * size);
    long offset = 0;
    for (T value : values) {
      fill.accept(value, struct);
      struct.write();
      block.write(offset, struct.getPointer().getByteArray(0, size), 0, size);
      offset += size;
    }
    return block;
  }

  @Override
  public void close() {
    blocks.forEach(block -> Native.free(Pointer.nativeValue(block)));
  }
}
