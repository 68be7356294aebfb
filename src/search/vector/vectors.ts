const SCALE_BYTES = 4;
const LARGEST = 127;

/** The cosine of two unit vectors. */
export function similarity(a: Float32Array, b: Float32Array): number {
  let total = 0;
  for (let at = 0; at < a.length; at++) total += (a[at] as number) * (b[at] as number);
  return total;
}

export function normalized(vector: Float32Array): Float32Array {
  const length = Math.sqrt(similarity(vector, vector)) || 1;
  return vector.map((value) => value / length);
}

export function meanOf(rows: Float32Array[]): Float32Array {
  const mean = new Float32Array(rows[0]?.length ?? 0);
  for (const row of rows)
    for (let at = 0; at < mean.length; at++) mean[at] = (mean[at] as number) + (row[at] as number) / rows.length;
  return mean;
}

/** Removes a vector's component along a unit vector, and normalises the rest. */
export function withoutDirection(vector: Float32Array, direction: Float32Array): Float32Array {
  const along = similarity(vector, direction);
  return normalized(vector.map((value, at) => value - along * (direction[at] as number)));
}

/** Quantises a vector to a quarter of its size: one scale, then a signed byte for each dimension. */
export function pack(vector: Float32Array): Buffer {
  const scale = Math.max(...vector.map(Math.abs)) / LARGEST || 1;
  const packed = Buffer.alloc(SCALE_BYTES + vector.length);
  packed.writeFloatLE(scale);
  valuesOf(packed).set(vector.map((value) => Math.round(value / scale)));
  return packed;
}

/** The bytes of a packed vector, without its scale. */
export const valuesOf = (packed: Buffer): Int8Array =>
  new Int8Array(packed.buffer, packed.byteOffset + SCALE_BYTES, packed.length - SCALE_BYTES);

export function unpack(packed: Buffer): Float32Array {
  const scale = packed.readFloatLE();
  return new Float32Array(valuesOf(packed)).map((value) => value * scale);
}

/** A search calls it for every note, so it reads the bytes in place and makes no view of them. */
export function similarityToPacked(query: Float32Array, packed: Buffer): number {
  let total = 0;
  for (let at = 0; at < query.length; at++) {
    const signedByte = ((packed[SCALE_BYTES + at] as number) << 24) >> 24;
    total += (query[at] as number) * signedByte;
  }
  return total * packed.readFloatLE();
}
