/** That one item holds a term. */
export interface Posting {
  /** The item's number in its index. */
  slot: number;
  repeats: number;
  /** How many other terms first occur in the item before this one does. */
  order: number;
}

// There is a posting for each word of each note, so one is packed into a single number. From the highest of 53 bits down:
//
//   slot (22) | repeats (21) | order (10)
const ORDERS = 2 ** 10;
const REPEATS = 2 ** 21;
const PER_SLOT = REPEATS * ORDERS;

/** Below this length a list is copied to grow. Growing in place would reserve room for 16 more postings. */
const SHORT_LIST = 32;

const pack = ({ slot, repeats, order }: Posting): number =>
  slot * PER_SLOT + Math.min(repeats, REPEATS - 1) * ORDERS + Math.min(order, ORDERS - 1);

function unpack(packed: number): Posting {
  const slot = Math.floor(packed / PER_SLOT);
  const rest = packed - slot * PER_SLOT;
  return { slot, repeats: Math.floor(rest / ORDERS), order: rest % ORDERS };
}

/** Where the posting of a slot is, or would go. */
function indexOfSlot(list: number[], slot: number): number {
  let low = 0;
  let high = list.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((list[middle] as number) < slot * PER_SLOT) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** For each term, its postings in the order of their slots. */
export class PostingLists {
  /** Most terms have one posting, which is kept without an array. */
  private readonly lists = new Map<string, number | number[]>();

  of(term: string): Posting[] {
    return this.listOf(term).map(unpack);
  }

  add(term: string, posting: Posting): void {
    const list = this.listOf(term);
    const at = indexOfSlot(list, posting.slot);
    if (list.length === 0) this.lists.set(term, pack(posting));
    else if (list.length < SHORT_LIST) this.lists.set(term, list.toSpliced(at, 0, pack(posting)));
    else list.splice(at, 0, pack(posting));
  }

  /** The term must have a posting for the slot. */
  remove(term: string, slot: number): void {
    const list = this.listOf(term);
    if (list.length > 1) list.splice(indexOfSlot(list, slot), 1);
    else this.lists.delete(term);
  }

  private listOf(term: string): number[] {
    const list = this.lists.get(term) ?? [];
    return typeof list === 'number' ? [list] : list;
  }
}
