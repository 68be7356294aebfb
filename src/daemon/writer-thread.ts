// The entry of the writer thread.
import { type MessagePort, workerData } from 'node:worker_threads';
import { trimWhenIdle } from '../util/idle-trim.js';
import { runWriter } from './writer/writer.js';

trimWhenIdle();
runWriter(workerData as MessagePort);
