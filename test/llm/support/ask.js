// Asks the model of the home in the environment one question, and prints the outcome as JSON. It runs the build, in a
// process of its own, because the real agent programs are only run inside a private network namespace.
import { z } from 'zod';
import { homeOf } from '../../../dist/config/home.js';
import { loadSettings } from '../../../dist/config/settings.js';
import { Conversation } from '../../../dist/llm/conversation.js';
import { Model } from '../../../dist/llm/model.js';
import { Spend } from '../../../dist/llm/spend.js';
import { openDatabase } from '../../../dist/storage/database.js';

const [system, question, purpose] = process.argv.slice(2);
const home = homeOf(process.env);
const settings = loadSettings(home, process.env);
const spend = new Spend(openDatabase(home.database), settings['model.dailyTokens'], Date.now);
const model = new Model(settings, process.env, spend, Date.now);
const call = { job: 'job', purpose, signal: new AbortController().signal };
const outcome = await new Conversation(model, call, { system })
  .askFor(z.object({ colour: z.string() }), question, 1000)
  .catch(({ kind, message }) => ({ kind, message }));
console.log(JSON.stringify({ outcome, usage: spend.usageOfJob('job') }));
