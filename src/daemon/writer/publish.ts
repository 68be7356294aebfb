import { isDeepStrictEqual } from 'node:util';
import { summaryVersions } from '../../notes/summary-file.js';
import type { Channel } from '../channel.js';
import type { ServerFunctions, WriterState } from '../protocol.js';
import type { Components } from './components.js';

type Sources = Pick<
  Components,
  'store' | 'projects' | 'bulkWork' | 'transcriptWatcher' | 'fitter' | 'chooser' | 'embeddings'
>;

const stateOf = ({ bulkWork, transcriptWatcher, fitter, chooser, embeddings }: Sources): WriterState => ({
  hasBulkWork: bulkWork.isRunning,
  hasChangedTranscripts: transcriptWatcher.hasChangedFiles,
  hasUnwrittenSummaries: fitter.hasUnwrittenSummaries,
  chooseDeadlineMs: chooser.deadlineMs,
  embeddings: embeddings.isOn ? { deadlineMs: embeddings.deadlineMs, hasReranker: embeddings.hasReranker } : null,
});

/** Tells the serving thread of what it cannot see in SQLite. Returns the function that sends the state if it has changed. */
export function publishChanges(sources: Sources, server: Channel<ServerFunctions, object>): () => void {
  const { store, projects, bulkWork, transcriptWatcher } = sources;
  let sent: WriterState | undefined;
  const publishState = (): void => {
    const state = stateOf(sources);
    if (!isDeepStrictEqual(state, sent)) void server.setState.asEvent(state);
    sent = state;
  };

  store.catalog.onHiddenChange = server.setHidden.asEvent;
  projects.onSave = server.setProject.asEvent;
  projects.moved.onAdd = server.setMovedFolder.asEvent;
  // A summary may be written inside a transaction, and must not be read again before that has committed.
  summaryVersions(store).onChange = (project) => queueMicrotask(() => server.markSummaryChanged.asEvent(project));
  transcriptWatcher.onChangedFiles = publishState;
  bulkWork.onChange = () => {
    // A merge of projects moves summaries without writing one.
    if (!bulkWork.isRunning) void server.markAllSummariesChanged.asEvent();
    publishState();
  };
  return publishState;
}
