import type { MemoryStore } from '../notes/store.js';
import { readSummary, writeSummary } from '../notes/summary-file.js';
import type { Message } from '../storage/message.js';
import { firstTurn, lastTurn } from '../storage/search-index/keys.js';
import { addTurns, removeFromIndex } from '../storage/search-index/write.js';
import type { Session } from '../storage/sessions.js';
import { redactSeen } from '../text/redact.js';

/**
 * A password may stand bare in one turn and be named in a later one. This blanks it in what the session has stored.
 * Each message keeps its digest, by which it is known when it is posted again.
 */
export function blankStored(store: MemoryStore, session: Session, secrets: string[]): void {
  const { db } = store;
  const seen = new Set(secrets);
  const holding = db.all<{ pk: number }>(
    'SELECT pk FROM messages m WHERE session = ? AND EXISTS (SELECT 1 FROM json_each(?) WHERE instr(m.text, value))',
    session.pk,
    JSON.stringify(secrets),
  );
  if (holding.length === 0) return;
  db.transaction(() => {
    for (const { pk } of holding) {
      const message = db.get<Message>('SELECT * FROM messages WHERE pk = ?', pk) as Message;
      const text = redactSeen(message.text, seen);
      db.run('UPDATE messages SET text = ? WHERE pk = ?', text, pk);
      const turn = db.value<number>(
        'SELECT turn FROM turns WHERE turn BETWEEN ? AND ? AND message = ?',
        ...[firstTurn(session.pk, false), lastTurn(session.pk, true), pk],
      );
      if (turn === undefined) continue;
      removeFromIndex(db, turn, turn);
      addTurns(db, [{ ...message, text, session: session.pk, project: session.project }], turn);
    }
  });
  const summary = readSummary(store, session).map(({ label, text }) => ({ label, text: redactSeen(text, seen) }));
  if (summary.length > 0) writeSummary(store, session, summary);
}
