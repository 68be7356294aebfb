import type { Part } from '../storage/messages/types.js';
import { anyOf } from '../text/strings.js';

// Markers count at the start of a block only: people quote these tags in the middle of what they type.
const HARNESS_OPENING = new RegExp(
  `^${anyOf(
    '<(?:task-notification|local-command-\\w+|bash-input|teammate-message|user-prompt-submit-hook|user_instructions)\\b',
    '<(?:skill|turn_aborted|subagent_notification|user_shell_command|hook_prompt|session_context|state_snapshot)\\b',
    '<image name=|</image>',
    '\\[Request interrupted by user',
    '\\[TASK RESUMPTION\\]|\\[ERROR\\] You did not use a tool',
    '# AGENTS\\.md instructions',
    '# (?:task_progress|TODO LIST) [A-Z]',
    'Caveat: The messages below were generated',
    'This session is being continued from',
    'Implement the following plan:',
    'Base directory for this skill:',
    'Stop hook feedback:',
    'The user wants to clarify these questions\\.',
    'System: (?:Please continue\\.|Potential loop detected)|\\[System: You ',
    'I ran the following shell command:\\s*```',
    'User has manually exited Plan Mode\\.|Plan approved\\. Switching to ',
    "Here is (?:the user's editor context|a summary of changes in the user's editor context)",
    'This is the Gemini CLI\\. We are setting up the context',
    'The user has provided feedback on the results',
  )}`,
);

const TOOL_OPENING =
  /^(?:<(?:bash-stdout|bash-stderr|returncode|tool_result|tool_response)>|\[\w+(?: [^\n]{0,2000})?\] Result:|diff --git |(?:OBSERVATION|Observation):\n)/;

/** Spans that can share a block with typed text, before it or after it. */
const SPAN_TAGS = anyOf(
  'system[-_]reminder',
  'ide_opened_file',
  'ide_selection',
  'ide_diagnostics',
  'environment_details',
  'environment_context',
  'hook_context',
);
const SPAN_OPENING = new RegExp(`(?:^|\\n)[ \\t]{0,8}<(${SPAN_TAGS})>`);
const LEADING_SPAN = new RegExp(`^<${SPAN_TAGS}>`);
export const DREAMD_CONTEXT_OPENING = /(?:<|&lt;)dreamd-memory(?:>|&gt;)/;
const DREAMD_CONTEXT_CLOSING = /(?:<|&lt;)\/dreamd-memory(?:>|&gt;)/;
const TYPED_WRAPPER = /^<(task|feedback|answer|user_message|user_query)>([\s\S]*?)<\/\1>/;
const TYPED_IN_RESULT =
  /^\[(?:ask_followup_question|attempt_completion|plan_mode_respond)\b[\s\S]{0,2000}?<(feedback|answer|user_message)>([\s\S]*?)<\/\1>/;
const EDITOR_WRAPPER = /^# (?:Context from my IDE setup|Files mentioned by the user):/;
/** Codex's front ends put this heading between what they add and what was typed. */
const EDITOR_REQUEST = /^## My request(?: for Codex)?:/gm;
/** What they add comes under headings that end in a colon. */
const MAY_WRAP_REQUEST = /^##? [^\n:]{1,80}:/;

const harness = (text: string): Part => ({ origin: 'harness', text });

function findInjectedSpan(text: string): [start: number, end: number] | undefined {
  const opening = SPAN_OPENING.exec(text);
  if (opening) {
    const closingTag = `</${opening[1]}>`;
    const closing = text.indexOf(closingTag, opening.index);
    if (closing !== -1) return [opening.index, closing + closingTag.length];
    if (LEADING_SPAN.test(text)) return [0, text.length];
  }
  const start = text.search(DREAMD_CONTEXT_OPENING);
  if (start === -1) return undefined;
  const closing = DREAMD_CONTEXT_CLOSING.exec(text.slice(start));
  if (closing) return [start, start + closing.index + closing[0].length];
  // An agent that cuts long hook output leaves the wrapper open.
  return start === 0 || /^[^\n]{0,24}\n/.test(text.slice(start)) ? [start, text.length] : undefined;
}

function classify(text: string): Part[] {
  const answer = TYPED_IN_RESULT.exec(text);
  if (answer) return [{ origin: 'human', text: answer[2]?.trim() ?? '' }];
  if (TOOL_OPENING.test(text)) return [{ origin: 'tool', text }];
  if (HARNESS_OPENING.test(text)) return [harness(text)];
  if (/^<command-(?:name|message)>/.test(text)) {
    const typed = /<command-args>([\s\S]*)<\/command-args>/.exec(text);
    return typed
      ? [harness(text.replace(typed[0], '').trim()), { origin: 'human', text: typed[1]?.trim() ?? '' }]
      : [harness(text)];
  }
  // The last one, since a selection from the editor may hold such a line too.
  const request = MAY_WRAP_REQUEST.test(text) ? [...text.matchAll(EDITOR_REQUEST)].at(-1) : undefined;
  if (request)
    return [
      harness(text.slice(0, request.index).trim()),
      { origin: 'human', text: text.slice(request.index + request[0].length).trim() },
    ];
  if (EDITOR_WRAPPER.test(text)) return [harness(text)];
  const wrapped = TYPED_WRAPPER.exec(text);
  if (wrapped)
    return [{ origin: 'human', text: wrapped[2]?.trim() ?? '' }, harness(text.slice(wrapped[0].length).trim())];
  return [{ origin: 'human', text }];
}

const MAX_SPANS = 100;

/** Separates what a person typed from what a harness put into the same block under the user role. */
export function splitUserText(block: string): Part[] {
  const injected: Part[] = [];
  let text = block.trim();
  while (!HARNESS_OPENING.test(text) && !TOOL_OPENING.test(text)) {
    const span = injected.length < MAX_SPANS ? findInjectedSpan(text) : ([0, text.length] as const);
    if (!span || text === '') break;
    injected.push(harness(text.slice(...span).trim()));
    text = `${text.slice(0, span[0]).trimEnd()}\n\n${text.slice(span[1]).trimStart()}`.trim();
  }
  const parts = [...injected, ...classify(text)];
  // A block that is all the person's is stored as it came.
  return parts.length === 1 && parts[0]?.origin === 'human' ? [{ origin: 'human', text: block }] : parts;
}

/** For threads where the user role is not a person, such as a sub-agent's. */
export const withoutHuman = (parts: Part[]): Part[] =>
  parts.map((part) => (part.origin === 'human' ? harness(part.text) : part));
