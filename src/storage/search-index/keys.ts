// A message's row in the index has a key that holds all that BM25 and its neighbours need, so that ranking
// thousands of matches reads no table. From the highest of 53 bits down:
//
//   session (23, counted down, so that newer sessions are read first) | tool (1) | position (23) | length (6)
//
// A turn is the key without the length. Turns that follow each other differ by one. Tool output is counted apart,
// so that a question and its answer stay neighbours however many tools ran between them.

const SESSIONS = 2 ** 23;
const POSITIONS = 2 ** 23;
export const KEYS_PER_TURN = 2 ** 6;
const LENGTH_STEPS_PER_DOUBLING = 4;

const TURNS_PER_SESSION = 2 * POSITIONS;

export const firstTurn = (session: number, isTool: boolean): number =>
  (SESSIONS - 1 - session) * TURNS_PER_SESSION + (isTool ? POSITIONS : 0);

export const lastTurn = (session: number, isTool: boolean): number => firstTurn(session, isTool) + POSITIONS - 1;

export const sessionOfTurn = (turn: number): number => SESSIONS - 1 - Math.floor(turn / TURNS_PER_SESSION);

export const isToolTurn = (turn: number): boolean => Math.floor(turn / POSITIONS) % 2 === 1;

export const positionOf = (turn: number): number => turn % POSITIONS;

export const keyOf = (turn: number, length: number): number =>
  turn * KEYS_PER_TURN + Math.min(KEYS_PER_TURN - 1, Math.round(Math.log2(length + 1) * LENGTH_STEPS_PER_DOUBLING));

export const turnOfKey = (key: number): number => Math.floor(key / KEYS_PER_TURN);

const LENGTH_OF_STEP = Array.from({ length: KEYS_PER_TURN }, (_, step) => 2 ** (step / LENGTH_STEPS_PER_DOUBLING) - 1);

/** The number of terms, to within a tenth. */
export const lengthOfKey = (key: number): number => LENGTH_OF_STEP[key - turnOfKey(key) * KEYS_PER_TURN] ?? 0;
