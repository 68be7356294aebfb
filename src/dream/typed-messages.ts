import { MAX_TYPED_CHARS } from '../learn/suggest/excerpts.js';
import type { Source } from '../learn/validate/citations.js';
import { findShortMessage, newestTypedPks } from '../storage/messages/dreams.js';
import { sessionByPk } from '../storage/sessions/dreams.js';
import { isAutomated } from '../storage/sessions/scripted.js';
import type { Session } from '../storage/sessions/sessions.js';
import { compare } from '../util/collections.js';
import { covers } from './records.js';
import type { Workspace } from './workspace.js';

const MAX_MESSAGES = 20_000;
/** They are all held in memory. */
const MAX_CHARS = 16_000_000;

/** The newest messages that a person typed by hand in the dream's scope, oldest first. */
export async function typedMessages(work: Workspace): Promise<Source[]> {
  const { db } = work.store;
  const { sessions } = work.dream;
  const sessionsByPk = new Map<number, Session>();
  const typed: Source[] = [];
  let chars = 0;
  for (const pk of newestTypedPks(db, work.dream.scope, MAX_MESSAGES)) {
    await work.pace();
    const message = findShortMessage(db, pk, MAX_TYPED_CHARS);
    if (!message) continue;
    const session = sessionsByPk.get(message.session) ?? sessionByPk(db, message.session);
    if (!session) continue;
    sessionsByPk.set(session.pk, session);
    const isCovered = covers(work.dream, session) && (!sessions || sessions.includes(session.id));
    if (!isCovered || isAutomated(db, session, message)) continue;
    typed.push({ session, message });
    chars += message.text.length;
    if (chars > MAX_CHARS) break;
  }
  return typed.reverse().sort((a, b) => compare(a.message.timestamp, b.message.timestamp));
}
