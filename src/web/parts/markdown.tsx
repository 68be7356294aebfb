import { Marked, type MarkedToken, type Token, type Tokens } from 'marked';
import { type ComponentChildren, h } from 'preact';
import { useMemo } from 'preact/hooks';

/** Where a link within the memory leads, by its text in the source. */
type Resolve = (source: string) => string | undefined;

const marked = new Marked({
  breaks: true,
  extensions: [
    {
      name: 'wikiLink',
      level: 'inline',
      start: (source) => source.indexOf('[['),
      tokenizer(source) {
        const [raw, name, alias] = /^\[\[([^\]\n|]+)(?:\|([^\]\n]*))?\]\]/.exec(source) ?? [];
        const text = alias || name;
        return raw ? { type: 'link', raw, href: '', text, tokens: [{ type: 'text', raw, text }] } : undefined;
      },
    },
  ],
});

function link({ raw, href, tokens }: Tokens.Link, resolve: Resolve): ComponentChildren {
  const internal = resolve(raw);
  const label = elements(tokens, resolve);
  if (internal) return <a href={internal}>{label}</a>;
  if (!/^(?:https?:\/\/|mailto:)/i.test(href)) return raw;
  return (
    <a href={href} title={href} target="_blank" rel="noopener noreferrer">
      {label}
    </a>
  );
}

function table({ header, rows }: Tokens.Table, resolve: Resolve): ComponentChildren {
  const row = (cells: Tokens.TableCell[], tag: string) =>
    h(
      'tr',
      null,
      cells.map((cell) => h(tag, null, elements(cell.tokens, resolve))),
    );
  return (
    <table>
      <thead>{row(header, 'th')}</thead>
      <tbody>{rows.map((cells) => row(cells, 'td'))}</tbody>
    </table>
  );
}

const BEFORE_EMPHASIS = /(?:^|[\s("'“‘\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}，。：、（])$/u;
const AFTER_EMPHASIS = /^(?:[.,;:!?)"'”’]*(?:\s|$)|[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}，。：、）])/u;

/** Whether `*`, `_` or `~` is meant as emphasis. It may also be part of a glob, a product, `__init__` or `~/a or ~/b`. */
function isEmphasis({ raw, text }: Tokens.Strong | Tokens.Em | Tokens.Del, before = '', after = ''): boolean {
  const standsAlone = BEFORE_EMPHASIS.test(before.slice(-2)) && AFTER_EMPHASIS.test(after.slice(0, 10));
  const holdsWords = /^[\p{L}\p{N}`"“[]/u.test(text) && !/[/\\]$/.test(text);
  return standsAlone && holdsWords && (/^(?:\*\*|~~)/.test(raw) || (/^[*_]/.test(raw) && /\s/.test(text)));
}

/** Delimiters that are not meant as emphasis are shown as typed, and so are any nested in them. */
function asTyped(token: MarkedToken, resolve: Resolve): ComponentChildren {
  if (token.type !== 'strong' && token.type !== 'em' && token.type !== 'del') return element(token, resolve);
  const delimiter = token.raw.slice(0, token.type === 'strong' || token.raw.startsWith('~~') ? 2 : 1);
  return [delimiter, token.tokens.map((inner) => asTyped(inner as MarkedToken, resolve)), delimiter];
}

/** Whatever is not listed here, HTML, images and backslashes above all, is shown as the text that it was written as. */
function element(token: MarkedToken, resolve: Resolve, before?: Token, after?: Token): ComponentChildren {
  switch (token.type) {
    case 'space':
      return null;
    case 'heading':
      return h(`h${Math.min(6, Math.max(3, token.depth + 1))}`, null, elements(token.tokens, resolve));
    case 'paragraph':
      return <p dir="auto">{elements(token.tokens, resolve)}</p>;
    case 'strong':
    case 'em':
    case 'del':
      if (!isEmphasis(token, before?.raw, after?.raw)) return asTyped(token, resolve);
      return h(token.type, null, elements(token.tokens, resolve));
    case 'blockquote':
      return <blockquote>{elements(token.tokens, resolve)}</blockquote>;
    case 'list':
      // Lines that open with a plus are a diff.
      if (token.raw.trimStart().startsWith('+')) return <pre>{token.raw.trimEnd()}</pre>;
      return h(
        token.ordered ? 'ol' : 'ul',
        token.ordered ? { start: token.start } : null,
        elements(token.items, resolve),
      );
    case 'list_item':
      return <li>{elements(token.tokens, resolve)}</li>;
    case 'code':
      return <pre>{token.text}</pre>;
    case 'codespan':
      return <code>{token.text}</code>;
    case 'br':
      return [token.raw.trim(), <br key="break" />];
    case 'hr':
      return <hr />;
    case 'link':
      return link(token, resolve);
    case 'table':
      return table(token, resolve);
    case 'text':
      return token.tokens ? elements(token.tokens, resolve) : token.text;
    case 'html':
      return token.block ? <pre>{token.raw.trimEnd()}</pre> : token.raw;
    default:
      return token.raw;
  }
}

const elements = (tokens: Token[], resolve: Resolve): ComponentChildren[] =>
  tokens.map((token, at) => element(token as MarkedToken, resolve, tokens[at - 1], tokens[at + 1]));

/** Long runs of Markdown punctuation, on which a Markdown parser takes minutes or runs out of stack. */
const isUnparsable = (text: string): boolean =>
  /(?:[>*+-][ \t]*){40}[^-*\s|]/.test(text) ||
  text.split(/\n\s*\n/).some((block) => (block.match(/[*_~[`<]/g)?.length ?? 0) > 1000);

export function Markdown({ text, resolve = () => undefined }: { text: string; resolve?: Resolve }) {
  const tokens = useMemo(() => {
    try {
      return isUnparsable(text) ? undefined : marked.lexer(text);
    } catch {
      return undefined;
    }
  }, [text]);
  return <div class="prose">{tokens ? elements(tokens, resolve) : <pre>{text}</pre>}</div>;
}
