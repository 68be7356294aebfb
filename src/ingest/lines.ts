/** Stands for a line that is over the limit, of which nothing was kept. */
export const TOO_LONG = Symbol('too long');
export type Line = string | typeof TOO_LONG;

const CHARS_IN_HEAP = 256 * 1024;

/** Cuts text into lines, as it arrives in chunks. */
export class LineSplitter {
  private lineEnd: string | undefined;
  /** The start of the next line. A long one waits as bytes, outside the heap, since many posts may each have one. */
  private waiting: Buffer[] = [];
  private waitingBytes = 0;
  private recent = '';

  constructor(private readonly maxBytes: number) {}

  /** The lines that end in this chunk. */
  write(chunk: string): Line[] {
    // The first line end says whether the file has the lone CRs of old Macs.
    this.lineEnd ??= /\n|\r(?=[^\n])/.exec(chunk)?.[0];
    const [first = '', ...others] = chunk.split(this.lineEnd ?? '\n');
    this.append(first);
    if (others.length === 0) return [];
    const lines: Line[] = [this.end(), ...others.slice(0, -1)];
    this.append(others.at(-1) ?? '');
    return lines;
  }

  /** The last line. */
  end(): Line {
    if (this.waitingBytes > 0) this.moveOffHeap();
    const line = this.waitingBytes > this.maxBytes ? TOO_LONG : this.recent || Buffer.concat(this.waiting).toString();
    this.waiting = [];
    this.waitingBytes = 0;
    this.recent = '';
    return line;
  }

  private append(text: string): void {
    if (this.waitingBytes > this.maxBytes) return;
    this.recent += text;
    if (this.recent.length > CHARS_IN_HEAP) this.moveOffHeap();
  }

  private moveOffHeap(): void {
    const bytes = Buffer.from(this.recent);
    this.recent = '';
    this.waitingBytes += bytes.length;
    if (this.waitingBytes > this.maxBytes) this.waiting = [];
    else this.waiting.push(bytes);
  }
}

export function* linesOf(chunks: Iterable<string>, maxBytes: number): Iterable<Line> {
  const splitter = new LineSplitter(maxBytes);
  for (const chunk of chunks) yield* splitter.write(chunk);
  yield splitter.end();
}
