import type { Database } from '../storage/database.js';
import { lastSaidInLearnedSessions, recentOrUnreadByModel } from '../storage/jobs/backlog.js';
import { unreadMessages } from '../storage/messages/messages.js';
import type { Session } from '../storage/sessions/sessions.js';
import { dayAt } from '../text/dates.js';
import { timeSlicer } from '../util/pace.js';
import { DAY, iso } from '../util/time.js';
import { SessionCost } from './session-cost.js';

// The backlog is the past sessions that a model is to read, though rules have read them already.

const RECENT_DAYS = 30;
/** A dream on a day of work reads what was typed, and writes the wiki. */
const DREAM_TOKENS = 20_000;

export interface Estimate {
  /** The past sessions that no model has read, and about what reading them would take. */
  sessions: number;
  tokens: number;
  /** About what a day of work takes, dreams included, going by the last month of sessions. */
  tokensPerDay: number;
}

async function tokensToRead(db: Database, session: Session, pace: () => unknown): Promise<number> {
  const cost = new SessionCost();
  for (const message of unreadMessages(db, { ...session, watermark: 0 })) {
    cost.add(message);
    await pace();
  }
  return cost.tokens;
}

export async function estimateBacklog(db: Database): Promise<Estimate> {
  const newest = lastSaidInLearnedSessions(db) ?? iso(0);
  const since = iso(Math.max(0, Date.parse(newest) - RECENT_DAYS * DAY));
  const backlog = { sessions: 0, tokens: 0 };
  // There is one dream for each project on each day of work.
  const recent = { tokens: 0, days: new Set<string>(), dreams: new Set<string>() };
  const pace = timeSlicer();
  for (const session of recentOrUnreadByModel(db, since)) {
    const tokens = await tokensToRead(db, session, pace);
    if (session.isUnreadByModel) {
      backlog.sessions++;
      backlog.tokens += tokens;
    }
    if (session.lastSaidAt && session.lastSaidAt >= since) {
      const day = dayAt(session.lastSaidAt);
      recent.tokens += tokens;
      recent.days.add(day);
      recent.dreams.add(`${day} ${session.project}`);
    }
  }
  const tokensPerDay = (recent.tokens + recent.dreams.size * DREAM_TOKENS) / (recent.days.size || 1);
  return { ...backlog, tokensPerDay: Math.round(tokensPerDay) };
}
